//! Listing, naming and choosing devices.

use std::process::Command;

use crossfft::{Buffer, Complex32, Device, DeviceKind, Error, Fft, Result};

use crate::{assert_fails, devices};

#[test]
fn every_listed_device_opens_by_its_name() -> Result<()> {
    let list = Device::list();
    let mut expected = vec!["cuda", "opencl", "wgpu", "cpu"];
    expected.retain(|&backend| cfg!(feature = "wgpu") || backend != "wgpu");
    assert_eq!(list.iter().map(|entry| entry.backend).collect::<Vec<_>>(), expected);
    for entry in list {
        assert_eq!(Device::open(entry.backend).is_ok(), entry.devices.is_ok());
        for info in entry.devices.unwrap_or_default() {
            assert_eq!(info.id.parse::<Device>()?.to_string(), info.id);
        }
    }
    Ok(())
}

#[test]
fn a_wrong_name_is_never_another_device() {
    for name in [
        "",
        "gpu",
        "CPU",
        "cpu:",
        "cpu:1",
        "cpu:+0",
        "cuda:-1",
        "cuda:999",
        "opencl:999",
        "wgpu:999",
        "cuda:0:0",
    ] {
        assert!(Device::open(name).is_err(), "{name}");
    }
    let others = if cfg!(feature = "wgpu") { ", opencl:N or wgpu:N" } else { " or opencl:N" };
    assert_fails(
        Device::open("tpu:0"),
        &format!("device `tpu:0` is not available: a device's name is cpu, cuda:N{others}"),
    );
    if !cfg!(feature = "cuda") {
        assert_fails(
            Device::open("cuda"),
            "device cuda:0 is not available: crossfft was built without its `cuda` feature",
        );
    }
}

/// The environment belongs to the whole process, so the test runs itself again to set it.
#[test]
fn the_environment_overrides_the_best_device() {
    if std::env::var_os("CROSSFFT_TEST_CHILD").is_some() {
        return println!("best: {:?}", Device::best().map(|device| device.to_string()));
    }
    let best = |name: &str| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["the_environment_overrides", "--nocapture"]);
        child.env("CROSSFFT_TEST_CHILD", "1").env("CROSSFFT_DEVICE", name);
        String::from_utf8(child.output().unwrap().stdout).unwrap()
    };
    assert!(best("cpu").contains(r#"best: Ok("cpu")"#));
    assert!(best("cpu:3").contains("cpu:3 (from CROSSFFT_DEVICE)"));
    let present = Device::list().into_iter().flat_map(|entry| entry.devices.unwrap_or_default());
    let gpu = present.filter(|info| info.kind == DeviceKind::Gpu).map(|info| info.id).next();
    assert!(best("").contains(&format!("best: Ok({:?})", gpu.as_deref().unwrap_or("cpu"))));
}

#[test]
fn a_plan_takes_only_its_own_devices_buffers() -> Result<()> {
    let mut plan = Fft::complex([4]).plan(&Device::cpu())?;
    for device in devices() {
        match plan.forward(&mut Buffer::<Complex32>::zeros(&device, 4)?) {
            Err(Error::WrongDevice { actual, .. }) => assert_eq!(actual, device.to_string()),
            result => assert_eq!((result, &*device.to_string()), (Ok(()), "cpu")),
        }
    }
    Ok(())
}

#[test]
fn the_best_device_is_no_software_adapter_and_one_has_f64() -> Result<()> {
    if std::env::var_os("CROSSFFT_DEVICE").is_some_and(|name| !name.is_empty()) {
        assert_eq!(Device::best_with_f64()?.info(), Device::best()?.info());
        return Ok(());
    }
    let (best, double) = (Device::best()?, Device::best_with_f64()?);
    assert!(best.info().kind == DeviceKind::Gpu || best.info().id == "cpu", "{best}");
    assert!(double.info().supports_f64);
    assert!(!best.info().supports_f64 || double.info().id == best.info().id);
    assert_eq!(pollster::block_on(Device::best_async())?.info().id, best.info().id);
    Ok(())
}

#[test]
fn the_async_forms_work_on_the_cpu() -> Result<()> {
    pollster::block_on(async {
        assert_eq!(Device::open_async("tpu").await.unwrap_err(), Device::open("tpu").unwrap_err());
        let device = Device::open_async("cpu").await?;
        let buffer = Buffer::from_slice(&device, &[1.0f32, 2.0, 3.0])?;
        device.synchronize_async().await?;
        assert_eq!(buffer.slice(1..)?.to_vec_async().await?, [2.0, 3.0]);
        Ok(())
    })
}
