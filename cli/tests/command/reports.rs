//! What the commands print.

use crate::samples::tone;
use crate::sandbox::Sandbox;

#[test]
fn a_transform_prints_one_line_and_its_plan_if_asked() {
    let sandbox = Sandbox::with("in", tone(440.0));
    let line = sandbox.succeeds("rfft in -o out.npy");
    assert!(line.starts_with("cpu: (4000,) -> (2001,) complex64 in "), "{line}");
    assert_eq!(line.lines().count(), 1);
    assert!(sandbox.succeeds("rfft in -o out.npy --explain").contains("rfft:f32::4000/1/1 on cpu"));
}

#[test]
fn every_backend_has_devices_or_a_reason() {
    let sandbox = Sandbox::new();
    assert!(sandbox.succeeds("devices").contains("* cpu"));
    let listing: serde_json::Value =
        serde_json::from_str(&sandbox.succeeds("devices --json")).unwrap();
    assert_eq!(listing["default"], "cpu");
    let backends = listing["backends"].as_array().unwrap();
    let listed: Vec<_> = crossfft::Device::list().iter().map(|entry| entry.backend).collect();
    assert_eq!(backends.iter().map(|entry| &entry["backend"]).collect::<Vec<_>>(), listed);
    for entry in backends {
        assert_eq!(
            entry["devices"].as_array().unwrap().is_empty(),
            entry["unavailable"].is_string()
        );
    }
}

#[test]
fn the_option_overrides_the_environment_which_never_falls_back() {
    let sandbox = Sandbox::with("in", tone(440.0));
    let status = |line| {
        sandbox.command(line).env("CROSSFFT_DEVICE", "cuda:99").output().unwrap().status.code()
    };
    assert_eq!(status("fft in -o out.npy"), Some(1));
    assert_eq!(status("fft in -o out.npy --device cpu"), Some(0));
}

#[test]
fn check_runs_the_cases_that_it_lists() {
    let sandbox = Sandbox::new();
    let options = "--tier smoke --filter smoke/rfft --filter known/ --skip f64";
    let names = sandbox.succeeds(&format!("check --list {options}"));
    assert!(names.contains("known/") && !names.contains("f64") && !names.contains("smoke/fft"));
    let table = sandbox.succeeds(&format!("check {options}"));
    let total: Vec<_> = table.lines().last().unwrap().split_whitespace().take(4).collect();
    assert_eq!(total, ["all", &names.lines().count().to_string(), "0", "0"]);
}

#[test]
fn check_replays_a_problem_and_refuses_to_pass_on_nothing() {
    let sandbox = Sandbox::new();
    let report = sandbox.succeeds("check --verbose --replay rfft:f32:7/100/51:100/1/1:ortho");
    assert!(report.contains("passed  replay/rfft:f32:7/100/51:100/1/1:ortho"), "{report}");
    sandbox.fails("check --replay fft:f16::8/1/1", 1, "f16");
    sandbox.fails("check --filter no-such-case", 1, "no case");
}
