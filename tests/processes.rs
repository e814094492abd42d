//! The CPU in a process that cannot start all its threads, and in a child of `fork`.
//!
//! Each test runs in a fresh process, as it needs one that has never used the library.

#![cfg(target_os = "linux")]

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{env, fs, thread};

use crossfft::Complex32;

/// A length that is shared between threads.
const LONG: usize = 1 << 18;

/// Whether this is the fresh process for the test of this name. If not, runs it once for each value
/// of the variable `SETTING`.
fn fresh_process(name: &str, settings: impl Iterator<Item = u64>) -> Option<u64> {
    if let Ok(setting) = env::var("SETTING") {
        return setting.parse().ok();
    }
    for setting in settings {
        let mut test = Command::new(env::current_exe().unwrap());
        test.args(["--exact", name]).env("SETTING", setting.to_string());
        let output =
            test.envs([("CROSSFFT_DEVICE", "cpu"), ("RAYON_NUM_THREADS", "64")]).output().unwrap();
        let text =
            String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && text.contains("1 passed"), "with {setting}: {text}");
    }
    None
}

fn transforms_an_impulse(len: usize) -> bool {
    let mut impulse = vec![Complex32::ZERO; len];
    impulse[0] = Complex32::ONE;
    crossfft::fft(&impulse).is_ok_and(|bins| bins.iter().all(|bin| (bin - 1.0).norm() < 1e-5))
}

/// A number from `/proc/self/status`.
fn status(field: &str) -> u64 {
    let text = fs::read_to_string("/proc/self/status").unwrap();
    let line = text.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}

#[test]
fn the_default_device_runs_on_the_threads_that_start() {
    let mebibytes = [40, 100, 270, 330, 400, 700].into_iter();
    let Some(room) = fresh_process("the_default_device_runs_on_the_threads_that_start", mebibytes)
    else {
        return;
    };
    let (before, bytes) = (status("Threads:"), (status("VmSize:") << 10) + (room << 20));
    let limit = libc::rlimit { rlim_cur: bytes as _, rlim_max: bytes as _ };
    // SAFETY: the call only reads the limit.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
    assert!(transforms_an_impulse(LONG));
    let helpers = status("Threads:") - before;
    assert!(helpers < 63 && (helpers > 0 || room < 300), "{helpers} helpers started");
}

#[test]
fn a_child_of_fork_transforms_while_another_thread_was_doing_so() {
    // The first forks of each process race with the library's first use.
    if fresh_process("a_child_of_fork_transforms_while_another_thread_was_doing_so", 0..4).is_none()
    {
        return;
    }
    let done = AtomicBool::new(false);
    let statuses: Vec<_> = thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                assert!(transforms_an_impulse(4));
            }
        });
        let statuses = (0..40).map(|_| in_child(|| transforms_an_impulse(4))).collect();
        done.store(true, Relaxed);
        statuses
    });
    assert_eq!(statuses, [0; 40]);
}

#[test]
fn a_child_of_fork_starts_threads_of_its_own() {
    if fresh_process("a_child_of_fork_starts_threads_of_its_own", 0..1).is_some() {
        assert!(transforms_an_impulse(LONG));
        assert_eq!(in_child(|| transforms_an_impulse(LONG) && status("Threads:") > 1), 0);
    }
}

/// The wait status of a child that does `work`: zero if that returns true within ten seconds.
fn in_child(work: impl FnOnce() -> bool) -> i32 {
    let mut status = -1;
    // SAFETY: the child leaves by `_exit`, and uses only the allocator and the library under test.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(10);
            libc::_exit(i32::from(!work()));
        }
        assert_eq!(libc::waitpid(child, &mut status, 0), child);
    }
    status
}
