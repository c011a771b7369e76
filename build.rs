//! Embeds the scenarios, their recordings and the ledger, so that an installed popdiff runs in any directory.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let mut table_source = String::from("&[\n");
    for root in ["docs/impl_diff.md", "scenarios", "snapshots/recordings"] {
        println!("cargo::rerun-if-changed={root}");
        for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                let name = entry.path().to_string_lossy().replace('\\', "/");
                writeln!(
                    table_source,
                    "({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), '/', {name:?}))),"
                )?;
            }
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("built_in.rs"), table_source + "]")?)
}
