//! Builds the page's WebAssembly module, and serves the page on the loopback address.

use std::fs::File;
use std::io::Write;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use tiny_http::{Header, Response, ResponseBox, Server};
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";
/// The folder of the page that gets the module and its JavaScript bindings.
const BUILT: &str = "built";

/// Build the spectrogram page, and serve it to this machine
#[derive(Debug, Parser)]
struct Arguments {
    /// The port to listen on; 0 takes any that is free
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// The Cargo profile of the module; dev is quicker to build, and slower to run
    #[arg(long, default_value = "release")]
    profile: String,
    /// Features of the module
    #[arg(long, default_value = "", hide_default_value = true)]
    features: String,
    /// Build the page and stop, leaving a folder that any web server can host
    #[arg(long)]
    build_only: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("it has no parent")?;
    let page = example.join("page");
    let module = compile(example, &arguments)?;
    Bindgen::new()
        .input_path(module)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .generate(page.join(BUILT))?;
    if arguments.build_only {
        println!("The page is in {}", page.display());
        return Ok(());
    }
    serve(&page, arguments.port)
}

/// Has Cargo compile the module, and returns its path.
fn compile(example: &Path, arguments: &Arguments) -> Result<PathBuf> {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--target", TARGET, "--profile", &arguments.profile])
        .args(["--features", &arguments.features])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(example)
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(
        output.status.success(),
        "the module did not build; it needs `rustup target add {TARGET}`"
    );
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let files = messages.flatten().filter_map(|message: serde_json::Value| {
        message["filenames"][0].as_str().map(PathBuf::from)
    });
    let mut modules = files.filter(|file| file.extension().is_some_and(|name| name == "wasm"));
    modules.next().context("Cargo named no module")
}

fn serve(page: &Path, port: u16) -> Result<()> {
    let server = Server::http((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        anyhow!("cannot listen on port {port}: {error}; try another with --port")
    })?;
    writeln!(std::io::stdout(), "Open http://{}/", server.server_addr())?;
    for request in server.incoming_requests() {
        let not_found = || Response::from_string("Not found").with_status_code(404).boxed();
        let response = file(page, request.url()).unwrap_or_else(not_found);
        // A browser that has gone away needs no answer.
        let _ = request.respond(response);
    }
    Ok(())
}

/// The file that a URL names, if that is one of the page's.
fn file(page: &Path, url: &str) -> Option<ResponseBox> {
    let path = url.split('?').next()?.strip_prefix('/')?;
    let path = if path.is_empty() { "index.html" } else { path };
    let (stem, extension) = path.rsplit_once('.')?;
    // Plain words cannot lead out of the folder.
    let is_word = |part: &str| {
        !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let media_type = match extension {
        _ if !stem.split('/').all(is_word) => return None,
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "wasm" => "application/wasm",
        _ => return None,
    };
    let response = Response::from_file(File::open(page.join(path)).ok()?)
        .with_header(Header::from_bytes("Content-Type", media_type).ok()?)
        .with_header(Header::from_bytes("Cache-Control", "no-cache").ok()?);
    Some(response.boxed())
}
