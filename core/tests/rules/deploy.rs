//! Finding the deploys in a pipeline's output.

use celld_state::{DeployError, DeployLog, Deployed, Expect};

fn read(output: &str) -> Result<Deployed, DeployError> {
    let mut log = DeployLog::default();
    output.lines().for_each(|line| log.read(line));
    log.finish()
}

fn row(worker: &str, version: &str, dry_run: bool) -> String {
    format!(
        r#"{{"worker":"{worker}","version":"{version}","location":"s3://b/x","dry_run":{dry_run}}}"#
    )
}

#[test]
fn a_deploy_is_found_among_other_output() {
    let front = row("front", "f1", false);
    let pretty = format!("{:#}", front.parse::<serde_json::Value>().unwrap());
    let noise = "building {\n{\n{\"level\":\"info\",\"version\":\"1.2\"}\n\
        {\"worker\":\"bundler\",\"version\":\"9\"}\n+ grep 'Current Version ID:'\n";
    for deploy in [
        front.clone(),
        format!("deploy-1  | {front}"),
        format!("function(){{done{front}"),
        format!("{front}\n{front}"),
        format!("{front}\nCurrent Version ID: f1\n+ line='Current Version ID: f1'"),
        format!("{front}\n+ sed 's/Current Version ID: .*//'"),
        format!("{{\"deploy\":{front},\"job\":{{}}}}"),
        format!("{front}\n{{\"worker\":\"front\",\"version\":\"f1\"}}"),
        front.replace('}', r#","base":{"worker":"api","version":"a1","dry_run":false}}"#),
        pretty,
        "  s3://b/deploy/deploy/front/f1\nCurrent Version ID: f1".into(),
    ] {
        let expected = Deployed { expect: Expect::deploy("front", "f1"), several: false };
        assert_eq!(read(&format!("{noise}{deploy}\n{noise}")), Ok(expected), "{deploy}");
    }
}

#[test]
fn a_version_line_names_its_worker_only_through_its_own_location() {
    for output in ["Current Version ID: f1", "s3://b/deploy/api/a1\n12:00 Current Version ID: f1 "]
    {
        assert_eq!(read(output).unwrap().expect, Expect::version("f1"));
    }
}

#[test]
fn of_several_deploys_the_last_is_the_primary() {
    let front = row("front", "f1", false);
    for earlier in [
        row("api", "a1", false) + "\n",
        row("api", "f1", false),
        format!("[{},", row("api", "a1", false)),
        format!("first {} and then {{\"deploy\":", row("api", "a1", false)),
        "Current Version ID: a1\n".into(),
        "Current Version ID: a1 [api]\n".into(),
    ] {
        let expected = Deployed { expect: Expect::deploy("front", "f1"), several: true };
        assert_eq!(read(&format!("{earlier}{front}")), Ok(expected), "{earlier}");
    }
    assert!(!read(&(row("api", "a1", true) + &front)).unwrap().several);
}

#[test]
fn output_that_ends_without_a_real_deploy_says_why() {
    let after_api = |last: &str| format!("{}\n{last}", row("api", "a1", false));
    for (output, error) in [
        ("error: no such bucket".into(), DeployError::NoDeploy),
        ("Current Version ID:".into(), DeployError::NoDeploy),
        (after_api(&row("front", "f1", true)), DeployError::DryRun),
        (after_api("Current Version ID: f1 (dry run; nothing written)"), DeployError::DryRun),
        (after_api("Current Version ID: f1 (preview)"), DeployError::Qualified("(preview)".into())),
        (after_api(&row("fr\u{fffd}nt", "f1", false)), DeployError::Garbled),
        (after_api(r#"{"msg":"Current Version ID: f1"}"#), DeployError::Qualified("\"}".into())),
        (r#"{"worker":"front","version":""}"#.into(), DeployError::NoDeploy),
        (after_api(r#"{"worker":"api","version":"a2"}"#), DeployError::Contradicted),
        (after_api(&row("front", "", false)), DeployError::Empty),
    ] {
        assert_eq!(read(&output), Err(error), "{output}");
    }
}

#[test]
fn a_row_with_only_a_worker_and_a_version_counts_when_there_is_no_other() {
    assert_eq!(
        read(r#"{"worker":"front","version":"f1"}"#).unwrap().expect,
        Expect::deploy("front", "f1")
    );
}

#[test]
fn two_such_rows_are_several_deploys() {
    let output =
        "{\"worker\":\"api\",\"version\":\"a1\"}\n{\"worker\":\"front\",\"version\":\"f1\"}";
    assert_eq!(read(output), Ok(Deployed { expect: Expect::deploy("front", "f1"), several: true }));
}

#[test]
fn a_deploy_shows_as_soon_as_its_line_is_read() {
    for line in ["Current Version ID: f1", r#"{"worker":"front","version":"f1"}"#] {
        let mut log = DeployLog::default();
        log.read(&row("front", "f1", true));
        assert!(!log.has_deploy());
        log.read(line);
        assert!(log.has_deploy(), "{line}");
    }
}

#[test]
fn a_row_on_several_lines_is_read_once_and_has_at_most_32() {
    let pretty = |padding| {
        let fields = "\"worker\": \"api\", \"version\": \"a1\",\n\n\"dry_run\": false";
        format!("{{\n{}{fields}\n}}\n", "\"note\": 0,\n".repeat(padding))
    };
    let later = read(&(pretty(0) + "Current Version ID: f1\n}"));
    assert_eq!(later.unwrap().expect, Expect::version("f1"));
    assert_eq!(read(&pretty(28)).unwrap().expect, Expect::deploy("api", "a1"));
    assert_eq!(read(&pretty(29)), Err(DeployError::NoDeploy));
}
