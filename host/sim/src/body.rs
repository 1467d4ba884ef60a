//! Writes a model as celld does: compact JSON with sorted keys, and each resident id three times.

use std::collections::BTreeSet;

use bytes::Bytes;
use serde_json::json;

use crate::{Load, Model, Runtime};

/// A response around its time stamp, the only part that changes while the model doesn't.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    before: Bytes,
    after: Bytes,
    /// `None` for a response that has no time stamp.
    clock_skew_ms: Option<i64>,
}

impl Template {
    pub(crate) fn stamped(self, now_ms: u64) -> [Bytes; 3] {
        let stamp = self.clock_skew_ms.map(|skew| now_ms.saturating_add_signed(skew).to_string());
        [self.before, stamp.unwrap_or_default().into(), self.after]
    }
}

impl Model {
    /// Its answer to `GET /state` at `now_ms`, in milliseconds since the Unix epoch.
    pub fn body(&self, now_ms: u64) -> Vec<u8> {
        self.template().stamped(now_ms).concat()
    }

    /// What it sends, with HTTP 200, once its actor has stopped.
    pub fn actor_stopped_body(&self) -> Vec<u8> {
        let shutdown = self.fork_only(|| format!(r#","shutdown":{}"#, self.shutdown(false)));
        format!(r#"{{"error":"actor_stopped"{shutdown}}}"#).into()
    }

    /// What an older fork sends when only its control plane is up.
    pub fn control_only_body(&self) -> Vec<u8> {
        format!(r#"{{"shutdown":{}}}"#, self.shutdown(true)).into()
    }

    pub(crate) fn template(&self) -> Template {
        if self.runtime == Runtime::Legacy {
            let before = self.legacy_body().into();
            return Template { before, after: Bytes::new(), clock_skew_ms: None };
        }
        let Load {
            pressured,
            low_memory,
            draining,
            rebalance_paused,
            capacity_waiting,
            activation_waiting,
            restoring,
        } = self.load;
        let ids = self.quoted_cell_ids();
        let cells = ids.len();
        let in_use = 68_000_000 + 4_200_000 * cells as u64;
        let rss = in_use + in_use / 25;
        let cgroup = r#""cgroup_current_bytes":null,"cgroup_working_set_bytes":null"#;
        let allocator = self.fork_only(|| format!(r#""allocator":{},"#, allocator(in_use / 8)));
        let malloc = self.fork_only(|| r#""libc_malloc":null,"#.into());
        let deployment = format!(r#""deployment":{},"#, self.deployment(&ids));
        let before = [
            format!(
                r#"{{"activating":0,"activation_waiting":{activation_waiting},"adopting":0,{allocator}"#
            ),
            format!(r#""capacity_waiting":{capacity_waiting},{cgroup},{deployment}"#),
            format!(
                r#""evicting":0,"handed_off":0,"handoff_failed":0,"in_use_bytes":{in_use},{malloc}"#
            ),
            format!(
                r#""node_load":{{"bucket_format":2,{cgroup},"cpu_percent_x100":350,"draining":{draining},"#
            ),
            format!(r#""fd_limit":{},"host_websockets":0,"in_use_bytes":{in_use},"#, i64::MAX),
            format!(
                r#""memory_headroom":{},"open_fds":34,"owned_cells":{cells},"placement_weight":16,"#,
                !low_memory
            ),
            format!(
                r#""pressured":{pressured},"rebalance_paused":{rebalance_paused},"resident_cells":{cells},"#
            ),
            format!(r#""restoring":{restoring},"rss_bytes":{rss},"sampled_ms":"#),
        ];

        let ids = ids.join(",");
        let phases = if cells == 0 { String::new() } else { format!(r#""resident":{cells}"#) };
        let refreshes = self.fork_only(|| r#""remote_route_refreshes":0,"#.into());
        let shedding = if pressured { r#""memory""# } else { "null" };
        let shutdown = self.fork_only(|| format!(r#""shutdown":{},"#, self.shutdown(false)));
        let after = [
            format!(
                r#","shed_cells":0}},"occupied":{cells},"owned_cells":{cells},"ownership":"s3","#
            ),
            format!(
                r#""phases":{{{phases}}},"published":[{ids}],"publishes":{cells},"quiescing":0,"#
            ),
            format!(
                r#""rebalance_failed":0,"rebalanced":0,"releasing":0,{refreshes}"residents":[{ids}],"#
            ),
            format!(
                r#""restoring":{restoring},"rss_bytes":{rss},"shedding":{shedding},{shutdown}"stops":0}}"#
            ),
        ];
        Template {
            before: before.concat().into(),
            after: after.concat().into(),
            clock_skew_ms: Some(self.clock_skew_ms),
        }
    }

    fn deployment(&self, ids: &[String]) -> String {
        let cells: Vec<_> = ids
            .iter()
            .zip(&self.cells)
            .map(|(id, generation)| format!("{id}:{generation}"))
            .collect();
        let retired = self.retired.iter().map(|(generation, version)| {
            format!(
                r#"{{"generation":{generation},{}"version":{}}}"#,
                self.isolates(*generation),
                json!(version)
            )
        });
        format!(
            r#"{{"cells":{{{}}},"draining":[{}],"generation":{},{}"prefix":{},"swapping":{},"version":{}}}"#,
            cells.join(","),
            retired.collect::<Vec<_>>().join(","),
            self.generation,
            self.isolates(self.generation),
            json!(self.prefix()),
            self.swapping,
            json!(self.version()),
        )
    }

    /// The `isolates` member, whose own members named `cells` a decoder must not count.
    fn isolates(&self, generation: u64) -> String {
        // Stock celld has it from 0.5.1 on. One that co-hosts nothing stands for the releases before.
        if self.runtime == Runtime::Stock && self.loaded.is_empty() {
            return String::new();
        }
        let live = u8::from(generation == self.generation);
        let pool = |cells: usize| {
            let heap = r#""external_bytes":666834,"freed":0,"heap_bytes":2179072"#;
            let work = format!(r#""live_empty":0,"requests":0,"retiring":{},"turns":0"#, 1 - live);
            format!(r#"{{"cells":{cells},{heap},"live":{live},{work}}}"#)
        };
        let busy = pool(self.cells.iter().filter(|cell| **cell == generation).count());
        let (primary, idle) = (&self.running.worker, pool(0));
        let workers: BTreeSet<_> = self.loaded.keys().chain([primary]).collect();
        let services: Vec<_> = workers.iter().map(|it| format!("{}:{idle}", json!(it))).collect();
        let (primary, services) = (json!(primary), services.join(","));
        format!(
            r#""isolates":{{"cells":{{{primary}:{busy}}},"services":{{{services}}},"stateless":{idle}}},"#
        )
    }

    /// What celld 0.3 sends, in its own order and with no time stamp.
    fn legacy_body(&self) -> String {
        let Load { capacity_waiting, activation_waiting, restoring, .. } = self.load;
        let (cells, ids) = (self.cells.len(), self.quoted_cell_ids().join(","));
        let activating = restoring.saturating_sub(activation_waiting);
        [
            format!(
                r#"{{"ownership":"s3","occupied":{cells},"evicting":0,"restoring":{restoring},"#
            ),
            format!(r#""activating":{activating},"activation_waiting":{activation_waiting},"#),
            format!(r#""capacity_waiting":{capacity_waiting},"phases":{{}},"shedding":null,"#),
            format!(r#""residents":[{ids}],"published":[{ids}],"publishes":{cells},"stops":0}}"#),
        ]
        .concat()
    }

    fn shutdown(&self, control_only: bool) -> String {
        let retired = format!(
            r#""capabilities":{{"strict_disk_removal":true}},"control_only":{control_only}"#
        );
        let (identity, schema) = (self.runtime_generation(), self.shutdown_schema);
        format!(
            r#"{{{retired},"operation":null,"runtime_generation":"{identity}","schema_version":{schema}}}"#
        )
    }

    /// Each id falls in its own slice of the key space, so they come out sorted.
    fn quoted_cell_ids(&self) -> Vec<String> {
        let mut rng = fastrand::Rng::with_seed(!self.seed);
        let count = self.cells.len() as u128;
        let slice = u128::MAX / count.max(1);
        (0..count)
            .map(|i| {
                format!(r#""Room:{:032x}{:032x}""#, i * slice + rng.u128(..slice), rng.u128(..))
            })
            .collect()
    }

    fn fork_only(&self, member: impl FnOnce() -> String) -> String {
        if self.runtime == Runtime::Fork { member() } else { String::new() }
    }
}

fn allocator(bytes: u64) -> String {
    let (active, resident, mapped) = (bytes + bytes / 8, bytes + bytes / 4, bytes + bytes / 3);
    let held = format!(r#""mapped_bytes":{mapped},"resident_bytes":{resident},"retained_bytes":0"#);
    format!(r#"{{"active_bytes":{active},"allocated_bytes":{bytes},{held}}}"#)
}
