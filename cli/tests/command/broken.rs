//! What cannot be done gets one line that names the cause, and leaves every file as it was.

use crate::samples::{PCM_16, Wav, doubles, framed, npy};
use crate::sandbox::Sandbox;

#[track_caller]
fn is_refused(file: &[u8], line: &str, status: i32, cause: &str) {
    let sandbox = Sandbox::with("in", file).and("out.npy", "precious");
    sandbox.fails(&format!("{line} -o out.npy"), status, cause);
    assert_eq!((sandbox.read("out.npy"), sandbox.file_count()), (b"precious".to_vec(), 2));
}

#[test]
fn broken_and_unsupported_files() {
    let mut long_header = framed(2, "{}", &[]);
    long_header[8..12].fill(0xff);
    let mut long_wav = PCM_16.file(&[0; 4]);
    let data_length = long_wav.len() - 8;
    (long_wav[7], long_wav[data_length + 3]) = (0x70, 0x70);
    for (file, cause) in [
        (vec![], "empty"),
        (b"1,2,3\n4,5,6\n".to_vec(), "crossfft reads .npy arrays, WAV"),
        (b"PK\x03\x04".to_vec(), ".npz"),
        (b"RIFX\0\0\0\0WAVE".to_vec(), "big-endian"),
        (b"RIFF\0\0\0\0AVI LIST".to_vec(), "WAVE"),
        (framed(4, "{}", &[]), "version 4.0"),
        (long_header, "claims 4294967307 bytes"),
        (framed(2, &" ".repeat(20_000), &[]), "limit"),
        (framed(1, &"{(".repeat(4000), &[]), "not a dictionary"),
        (framed(1, "one\ntwo", &[]), "not a dictionary"),
        (framed(1, "{'descr': '<f8', 'shape': (1,)}", &[0; 8]), "no 'fortran_order'"),
        (
            framed(1, "{'descr': '<f8', 'fortran_order': 0, 'shape': (1,)}", &[0; 8]),
            "True or False",
        ),
        (
            framed(1, "{'descr': [('x', '<f8')], 'fortran_order': False, 'shape': (1,)}", &[0; 8]),
            "structured",
        ),
        (npy("<f16", "(1,)", &[0; 16]), "'<f16' is not supported"),
        (npy("<c32", "(1,)", &[0; 32]), "'<c32' is not supported"),
        (npy("|O", "(1,)", &[0; 8]), "'|O' is not supported"),
        (npy("<U2", "(1,)", &[0; 8]), "'<U2' is not supported"),
        (npy("<M8[ns]", "(1,)", &[0; 8]), "'<M8[ns]' is not supported"),
        (doubles("(-1,)", &[0.0]), "(-1,)"),
        (doubles("(1000000000000,)", &[0.0]), "claims 8000000000000 bytes"),
        (doubles("(4294967296, 4294967296)", &[]), "overflows"),
        (doubles("(0, 4294967296, 4294967296)", &[]), "overflows"),
        (doubles(&format!("({})", "1, ".repeat(40)), &[0.0]), "40 dimensions"),
        (doubles("()", &[1.0]), "at least one axis"),
        (doubles("(3, 0)", &[]), "length 0"),
        (long_wav, "cut short"),
        (PCM_16.file(&[]), "no samples"),
        (Wav { channels: 0, ..PCM_16 }.file(&[0; 4]), "zero channels"),
        (Wav { bits: 0, ..PCM_16 }.file(&[0; 4]), "0 bits"),
        (Wav { bits: 64, ..PCM_16 }.file(&[0; 8]), "64 bits"),
        (Wav { code: 3, ..PCM_16 }.file(&[0; 4]), "16 bits"),
        (Wav { code: 0x55, bits: 8, ..PCM_16 }.file(&[0; 4]), "0x0055"),
        (Wav { code: 2, extensible: true, ..PCM_16 }.file(&[0; 4]), "0x0002"),
    ] {
        is_refused(&file, "fft in", 1, cause);
    }
}

#[test]
fn a_file_cut_anywhere_after_its_magic() {
    for file in [doubles("(2,)", &[1.0, 2.0]), Wav { extensible: true, ..PCM_16 }.file(&[1; 8])] {
        (6..file.len()).for_each(|len| is_refused(&file[..len], "fft in", 1, "cut short"));
    }
}

#[test]
fn options_that_do_not_fit_the_data() {
    let file = doubles("(2, 1)", &[1.0, 2.0]);
    for (line, cause) in [
        ("fft missing.npy", "missing.npy"),
        ("fft .", "not a regular file"),
        ("fft in --axes 2", "axis 2"),
        ("fft in --axes 0,-2", "repeated"),
        ("fft in --shape 2,2,2", "3 lengths"),
        ("fft in --shape 1000000,100000000", "not enough memory"),
        ("fft in --shape 9999999999999,9999999999999", "overflows"),
        ("irfft in", "--shape"),
        ("dct in --type 1", "at least 2"),
        ("stft in", "513 samples"),
        ("fft in --device tpu", "tpu"),
        ("fft in --device cuda:99", "cuda"),
    ] {
        is_refused(&file, line, 1, cause);
    }
    is_refused(&npy("<c8", "(1,)", &[0; 8]), "rfft in", 1, "complex");
}

#[test]
fn wrong_usage_is_status_2() {
    let file = doubles("(2,)", &[1.0, 2.0]);
    for (line, cause) in [
        ("fft", "<IN>"),
        ("fft in --norm unit", "ortho"),
        ("fft in --engine fast", "generated"),
        ("fft in --axes x", "--axes"),
        ("fft in --shape 0", "positive"),
        ("fft in --shape 2,2 --axes 0", "2 lengths for 1 axes"),
        ("dct in --type 5", "--type"),
        ("stft in --hop 0", "--hop"),
    ] {
        is_refused(&file, line, 2, cause);
    }
    Sandbox::with("in", file).fails("fft in -o out.txt", 2, ".npy, .png or .wav");
}

#[test]
fn outputs_that_cannot_be_written() {
    let sandbox = Sandbox::with("in", doubles("(2, 2, 2, 2)", &[0.0; 16]));
    std::fs::create_dir(sandbox.path("folder.npy")).unwrap();
    sandbox.fails("fft in -o nowhere/out.npy", 1, "cannot write nowhere/out.npy");
    sandbox.fails("fft in -o folder.npy", 1, "not a regular file");
    sandbox.fails("fft in -o out.png", 1, "(2, 2, 2, 2) has no picture");
    assert_eq!(sandbox.file_count(), 2);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_the_old_result() {
    let sandbox = Sandbox::with("in", doubles("(2,)", &[1.0, 2.0])).and("out.npy", "precious");
    let script =
        r#"trap '' XFSZ; ulimit -f 8; exec "$0" fft in -o out.npy --shape 4096 --device cpu"#;
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_crossfft")]).current_dir(sandbox.path("."));
    let output = shell.output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write out.npy"), "{output:?}");
    assert_eq!((sandbox.read("out.npy"), sandbox.file_count()), (b"precious".to_vec(), 2));
}

#[test]
fn a_read_only_output_is_kept() {
    let sandbox = Sandbox::with("in", doubles("(2,)", &[1.0, 2.0])).and("out.npy", "precious");
    let mut permissions = sandbox.path("out.npy").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path("out.npy"), permissions).unwrap();
    sandbox.fails("fft in -o out.npy", 1, "cannot write out.npy: it is read-only");
    assert_eq!((sandbox.read("out.npy"), sandbox.file_count()), (b"precious".to_vec(), 2));
}

/// Passing the limit on a file's size kills the process, always in the middle of its write.
#[cfg(target_os = "linux")]
#[test]
fn a_process_killed_as_it_writes_leaves_nothing() {
    let sandbox = Sandbox::with("in", doubles("(2,)", &[1.0, 2.0])).and("out.npy", "precious");
    let script =
        r#"ulimit -c 0; ulimit -f 8; exec "$0" fft in -o out.npy --shape 4096 --device cpu"#;
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_crossfft")]).current_dir(sandbox.path("."));
    assert_eq!(shell.status().unwrap().code(), None, "it was not killed");
    assert_eq!((sandbox.read("out.npy"), sandbox.file_count()), (b"precious".to_vec(), 2));
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::with("real.npy", doubles("(2,)", &[1.0, 2.0]));
    std::fs::set_permissions(sandbox.path("real.npy"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.npy", sandbox.path("out.npy")).unwrap();
    sandbox.result("fft real.npy").is("c16 (2,)", &[3.0, -1.0]);
    assert!(sandbox.path("out.npy").is_symlink());
    assert_eq!(sandbox.path("real.npy").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
