//! Two processes write one entry of the kernel cache at once, and are killed while they do.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use crossfft_kernels::cache;

/// Tells this test, when it is started by itself, which part to play.
const PART: &str = "CROSSFFT_TEST_PART";
const KEY: &[&str] = &["source", "device"];

/// A value's length follows from its first byte, so neither a part of one nor a mixture passes.
fn value(byte: u8) -> Vec<u8> {
    vec![byte; 50_000 + 100 * usize::from(byte)]
}

#[test]
fn the_next_process_reads_a_whole_value() {
    match std::env::var(PART).as_deref() {
        // If the parent dies, printing fails and ends this.
        Ok("write") => (0..=u8::MAX).cycle().for_each(|byte| {
            cache::store(KEY, &value(byte));
            println!("stored");
        }),
        Ok(_) => assert!(cache::load(KEY).is_some_and(|found| found == value(found[0]))),
        Err(_) => direct(),
    }
}

fn direct() {
    let folder = format!("{}/killed-writers-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let start = |part| {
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
        assert!(start("read").wait_with_output().unwrap().status.success(), "round {round}");
    }
    std::fs::remove_dir_all(folder).unwrap();
}
