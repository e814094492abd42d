//! Linux, through `/proc` and `/sys`.

use std::path::Path;

use super::Cache;

pub(super) fn processor_name() -> Option<String> {
    use std::io::BufRead;
    let file = std::io::BufReader::new(std::fs::File::open("/proc/cpuinfo").ok()?);
    let line = file.lines().map_while(Result::ok).find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

pub(super) fn memory_bytes() -> Option<u64> {
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    group_limits(&groups, Path::new("/sys/fs/cgroup")).chain(super::unix::physical_memory()).min()
}

/// The memory limit of each control group that holds the process, as a container's does. `groups`
/// has a line `ID:CONTROLLERS:PATH` for each tree, with no controllers in version 2.
fn group_limits<'a>(groups: &'a str, root: &'a Path) -> impl Iterator<Item = u64> + 'a {
    let own = groups.lines().filter_map(|line| match line.split_once(':')?.1.split_once(":/")? {
        ("", path) => Some(("", path, "memory.max")),
        ("memory", path) => Some(("memory", path, "memory.limit_in_bytes")),
        _ => None,
    });
    own.flat_map(move |(tree, path, file)| {
        let read = move |group| std::fs::read_to_string(root.join(tree).join(group).join(file));
        Path::new(path).ancestors().filter_map(move |group| read(group).ok()?.trim().parse().ok())
    })
}

/// That of the first core.
pub(crate) fn data_cache(level: u8) -> Option<Cache> {
    data_cache_in(Path::new("/sys/devices/system/cpu/cpu0/cache"), level)
}

/// `folder` has a folder `indexN` for each cache.
fn data_cache_in(folder: &Path, level: u8) -> Option<Cache> {
    let read = |index: usize, file: &str| {
        let text = std::fs::read_to_string(folder.join(format!("index{index}/{file}"))).ok()?;
        Some(text.trim().to_owned())
    };
    let levels = (0..).map_while(|index| Some((index, read(index, "level")?)));
    let (index, _) = levels
        .filter(|(_, its_level)| its_level.parse() == Ok(level))
        .find(|&(index, _)| read(index, "type").is_some_and(|kind| kind != "Instruction"))?;
    let kibibytes: usize = read(index, "size")?.strip_suffix('K')?.parse().ok()?;
    // It is in hexadecimal, with commas between its words.
    let mask = read(index, "shared_cpu_map").unwrap_or_default();
    let sharers: u32 =
        mask.chars().filter_map(|digit| digit.to_digit(16)).map(u32::count_ones).sum();
    Some(Cache {
        bytes: kibibytes.checked_mul(1024)?,
        ways: read(index, "ways_of_associativity").and_then(|ways| ways.parse().ok()),
        sharers: sharers as usize,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_caches_are_told_from_those_for_instructions() -> std::io::Result<()> {
        let root = std::env::temp_dir().join(format!("crossfft-caches-{}", std::process::id()));
        let files = ["level", "type", "size", "shared_cpu_map", "ways_of_associativity"];
        let caches: [&[&str]; 4] = [
            &["1", "Instruction", "32K", "00000001,00000001", "8"],
            &["1", "Data", "48K", "00000001,00000001", "12"],
            &["2", "Unified", "2048K", "0000000f,0000000f"],
            // Some ARM boards give no size.
            &["3", "Unified"],
        ];
        for (index, texts) in caches.into_iter().enumerate() {
            let folder = root.join(format!("index{index}"));
            std::fs::create_dir_all(&folder)?;
            for (file, text) in files.into_iter().zip(texts) {
                std::fs::write(folder.join(file), format!("{text}\n"))?;
            }
        }
        let first = Cache { bytes: 48 << 10, ways: Some(12), sharers: 2 };
        let second = Cache { bytes: 2 << 20, ways: None, sharers: 8 };
        let found = [1, 2, 3, 4].map(|level| data_cache_in(&root, level));
        assert_eq!(found, [Some(first), Some(second), None, None]);
        std::fs::remove_dir_all(&root)
    }

    #[test]
    fn the_limits_of_a_group_and_its_parents_count() -> std::io::Result<()> {
        let root = std::env::temp_dir().join(format!("crossfft-groups-{}", std::process::id()));
        for folder in ["job/step", "memory"] {
            std::fs::create_dir_all(root.join(folder))?;
        }
        std::fs::write(root.join("job/step/memory.max"), "max\n")?;
        std::fs::write(root.join("job/memory.max"), "4096\n")?;
        std::fs::write(root.join("memory/memory.limit_in_bytes"), "8192\n")?;
        let limits = |groups| group_limits(groups, &root).collect::<Vec<_>>();
        assert_eq!(limits("0::/job/step\n"), [4096]);
        assert_eq!(limits("5:cpu:/job\n4:memory:/seen/from/the/host\n"), [8192]);
        assert_eq!(limits("0::/\n"), []);
        std::fs::remove_dir_all(&root)
    }
}
