//! `devices`: what each backend offers on this machine, and which device is the default.

use std::io::{self, Write};

use anyhow::Result;
use crossfft::{Device, DeviceInfo, DeviceKind, Error, Listing};
use serde_json::json;

pub fn run(json: bool) -> Result<()> {
    let listings = Device::list();
    let mut stdout = io::stdout();
    // The list matters most when CROSSFFT_DEVICE names a device that is not there.
    let best = Device::best();
    let default = best.as_ref().ok().map(|device| device.info().id.as_str());
    if json {
        let backends: Vec<_> = listings.iter().map(backend_json).collect();
        writeln!(stdout, "{:#}", json!({ "default": default, "backends": backends }))?;
    } else {
        for Listing { backend, devices, .. } in &listings {
            if let Err(error) = devices {
                writeln!(stdout, "  {backend:<9} unavailable: {}", reason(error))?;
            }
            for info in devices.iter().flatten() {
                let mark = if default == Some(&info.id) { '*' } else { ' ' };
                let gibibytes = info.memory_bytes as f64 / f64::from(1 << 30);
                let types = if info.supports_f64 { "f32 and f64" } else { "f32 only" };
                let (id, name, kind) = (&info.id, &info.name, kind(info));
                writeln!(stdout, "{mark} {id:<9} {name} ({kind}, {gibibytes:.1} GiB, {types})")?;
            }
        }
    }
    Ok(best.map(drop)?)
}

fn backend_json(listing: &Listing) -> serde_json::Value {
    let device = |info: &DeviceInfo| {
        json!({
            "id": info.id,
            "name": info.name,
            "kind": kind(info),
            "supports_f64": info.supports_f64,
            "memory_bytes": info.memory_bytes,
            "max_allocation_bytes": info.max_allocation_bytes,
        })
    };
    json!({
        "backend": listing.backend,
        "devices": listing.devices.iter().flatten().map(device).collect::<Vec<_>>(),
        "unavailable": listing.devices.as_ref().err().map(reason),
    })
}

fn kind(info: &DeviceInfo) -> &'static str {
    match info.kind {
        DeviceKind::Cpu => "cpu",
        DeviceKind::Gpu => "gpu",
        _ => "other",
    }
}

fn reason(error: &Error) -> String {
    match error {
        Error::Unavailable { reason, .. } => reason.clone(),
        other => other.to_string(),
    }
}
