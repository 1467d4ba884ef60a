//! Reviews, and a host that follows `admit`'s steps.

use celld_state::{
    admission::{Decision, Facts, Stage, Step, admit},
    json::CallError,
    kubernetes::Lookup,
};

use super::{Cluster, Edit, Value, at, cluster::slot, json, node::read};

fn review(operation: &str, group: &str, resource: &str, name: &str) -> Value {
    json!({
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "request": {
            "uid": "review-uid",
            "operation": operation,
            "resource": {"group": group, "version": "v1", "resource": resource},
            "namespace": "prod",
            "name": name,
            "oldObject": null,
            "dryRun": false,
        },
    })
}

pub(crate) fn eviction(pod: &str) -> Value {
    let object = json!({"kind": "Eviction", "metadata": {"name": pod, "namespace": "prod"}});
    let mut review = review("CREATE", "", "pods", pod);
    review.set("request.subResource", "eviction").set("request.object", object).take()
}

impl Cluster {
    /// An update of the object that stands for the fleet.
    pub(crate) fn update(&self, edit: impl FnOnce(&mut Value) -> &mut Value) -> Value {
        let (group, resource, old) = match (self.layout.is_operated(), self.layout.is_ordered()) {
            (true, _) => ("celld.eric.dev", "celldfleets", &self.fleet),
            (false, true) => ("apps", "statefulsets", &self.workload),
            (false, false) => ("apps", "deployments", &self.workload),
        };
        let mut review = review("UPDATE", group, resource, "chat");
        review.set("request.oldObject", old).set("request.object", edit(&mut old.clone())).take()
    }

    /// An update of its `/scale`, which has no labels or annotations, and leaves out a zero.
    pub(crate) fn scale(&self, replicas: u32) -> Value {
        let mut review = self.update(|object| object.set("spec.replicas", replicas));
        for side in ["object", "oldObject"] {
            let object = &mut review["request"][side];
            let spec = match &object["spec"]["replicas"] {
                count if count == 0 => json!({}),
                count => json!({"replicas": count}),
            };
            *object = json!({"kind": "Scale", "metadata": {"name": "chat"}, "spec": spec});
        }
        review.set("request.subResource", "scale").take()
    }

    /// Both ways to ask for a count of replicas.
    pub(crate) fn resizes(&self, replicas: u32) -> [Value; 2] {
        [self.update(|object| object.set("spec.replicas", replicas)), self.scale(replicas)]
    }

    /// Each way to remove `chat-2` from a fleet of three.
    pub(crate) fn removals(&self) -> [Value; 3] {
        let [update, scale] = self.resizes(2);
        [update, scale, eviction("chat-2")]
    }

    /// The path of the image in the object that stands for the fleet.
    pub(crate) fn image(&self) -> &'static str {
        match self.layout.is_operated() {
            true => "spec.runtimeImage",
            false => "spec.template.spec.containers.0.image",
        }
    }

    pub(crate) fn admit(&self, review: &Value) -> Answer {
        Host::new(self).admit(review)
    }
}

pub(crate) struct Host {
    pub(crate) cluster: Cluster,
    /// What the cluster has become once the nodes are read.
    pub(crate) later: Cluster,
    /// The facts to start from.
    pub(crate) facts: Value,
}

pub(crate) struct Answer {
    pub(crate) decision: Decision,
    /// Each step: `pods`, `read`, `closing pods` and the like.
    pub(crate) steps: Vec<String>,
    /// The facts of the last call.
    pub(crate) facts: Facts,
}

impl Host {
    pub(crate) fn new(cluster: &Cluster) -> Self {
        Self { cluster: cluster.clone(), later: cluster.clone(), facts: json!({"now": at(0)}) }
    }

    pub(crate) fn knowing(mut self, fact: &str, value: impl serde::Serialize) -> Self {
        self.facts.set(fact, value);
        self
    }

    pub(crate) fn admit(&self, review: &Value) -> Answer {
        self.try_admit(review).unwrap()
    }

    pub(crate) fn try_admit(&self, review: &Value) -> Result<Answer, CallError> {
        let (review, mut steps) = (review.to_string().into_bytes(), Vec::new());
        let mut facts: Facts = serde_json::from_value(self.facts.clone()).unwrap();
        loop {
            let name = match admit(&review, &facts)? {
                Step::Decide(decision) => return Ok(Answer { decision: *decision, steps, facts }),
                Step::Read { targets, .. } => {
                    facts.readings = Some(Lookup::Found(read(&targets, &self.cluster.nodes)));
                    "read".into()
                }
                Step::Get { stage: Stage::Opening, query, .. } => {
                    self.cluster.answer(&query, &mut facts.opening);
                    slot(&query)
                }
                Step::Get { stage: Stage::Closing, query, .. } => {
                    self.later.answer(&query, &mut facts.closing);
                    format!("closing {}", slot(&query))
                }
            };
            assert!(!steps.contains(&name), "`{name}` is asked for twice");
            steps.push(name);
        }
    }
}

impl Answer {
    /// Asserts the row that decided, and that it allowed or denied as the table says.
    #[track_caller]
    pub(crate) fn by_row(self, row: u8) -> Self {
        let decided = (u8::from(self.decision.rule), self.decision.review.response.allowed);
        assert_eq!(decided, (row, !(6..=8).contains(&row)), "{:#?}", self.decision);
        self
    }

    /// Asserts the decision's findings, each as `member kind` or as `kind`.
    #[track_caller]
    pub(crate) fn finding(self, expected: &[&str]) -> Self {
        assert_eq!(super::kinds(&self.decision.findings), expected);
        self
    }

    #[track_caller]
    pub(crate) fn saying(self, words: &str) -> Self {
        super::assert_says(&self.decision.review.response.audit_annotations.message, words);
        self
    }

    /// Asserts that there is one warning for each of `words`, and no other.
    #[track_caller]
    pub(crate) fn warning(self, words: &[&str]) -> Self {
        let warnings = &self.decision.review.response.warnings;
        assert_eq!(warnings.len(), words.len(), "{warnings:?}");
        for (warning, words) in warnings.iter().zip(words) {
            super::assert_says(warning, words);
        }
        self
    }

    #[track_caller]
    pub(crate) fn reading_no_node(self) -> Self {
        assert!(!self.steps.contains(&"read".into()), "{:?}", self.steps);
        self
    }
}
