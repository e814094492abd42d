//! Two processes write one entry of the kernel cache, and the tuning file, at once, and are killed
//! while they do.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use crossfft_kernels::{cache, tuning};

/// Tells this test, when it is started by itself, which part to play.
const PART: &str = "CROSSFFT_TEST_PART";
const KEY: &[&str] = &["source", "device"];

/// A value's length follows from its first byte, so neither a part of one nor a mixture passes.
fn value(byte: u8) -> Vec<u8> {
    vec![byte; 50_000 + 100 * usize::from(byte)]
}

#[test]
fn the_next_process_reads_whole_files() {
    match std::env::var(PART).as_deref() {
        Ok("write") => write(),
        Ok(writers) => read(writers.parse().unwrap()),
        Err(_) => direct(),
    }
}

/// Goes on until it is killed or, should the parent die, until printing fails.
fn write() {
    let id = std::process::id();
    let winner = cache::folder().unwrap().join(format!("winner-{id}"));
    for byte in (0..=u8::MAX).cycle() {
        cache::store(KEY, &value(byte));
        let text = format!("crossfft tuning 1\ndevice\tauto\tproblem-{}\t{id}\n", byte % 4);
        std::fs::write(&winner, text).unwrap();
        tuning::import(&winner).unwrap();
        println!("stored");
    }
}

/// Every writer so far stored its first winner before it was killed.
fn read(writers: usize) {
    assert!(cache::load(KEY).is_some_and(|found| found == value(found[0])));
    let path = cache::folder().unwrap().join("tuning-1.txt");
    assert_eq!(std::fs::read_to_string(&path).unwrap().matches("problem-0").count(), writers);
    tuning::import(path).unwrap();
}

fn direct() {
    let folder = format!("{}/killed-writers-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let start = |part: &str| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.arg("--nocapture").env(PART, part).env("CROSSFFT_CACHE_DIR", &folder);
        child.stdout(Stdio::piped()).spawn().unwrap()
    };
    for round in 0..20 {
        let mut writers = [start("write"), start("write")];
        for writer in &mut writers {
            let mut lines = BufReader::new(writer.stdout.as_mut().unwrap()).lines();
            assert!(lines.any(|line| line.unwrap().ends_with("stored")));
        }
        std::thread::sleep(Duration::from_micros(137 * round));
        for mut writer in writers {
            writer.kill().unwrap();
            writer.wait().unwrap();
        }
        let reader = start(&(2 * round + 2).to_string());
        assert!(reader.wait_with_output().unwrap().status.success(), "round {round}");
    }
    std::fs::remove_dir_all(folder).unwrap();
}
