//! No snippet of the manual escapes the doctests.

use std::fs;
use std::path::Path;

#[test]
fn every_page_with_rust_is_a_doctest() {
    let (root, list) = (Path::new(env!("CARGO_MANIFEST_DIR")), include_str!("../../src/manual.rs"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    for page in docs.map(|name| format!("docs/{}", name.display())).chain(["README.md".into()]) {
        let has_rust =
            fs::read_to_string(root.join(&page)).is_ok_and(|text| text.contains("```rust"));
        assert!(!has_rust || list.contains(&page), "add {page} to the list in src/manual.rs");
    }
}
