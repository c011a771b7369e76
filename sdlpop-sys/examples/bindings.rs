//! Generates `src/layouts.rs` from `layouts.h`. With `--check`, fails if the file is out of date.

use std::error::Error;
use std::fs;

/// Derives `Pod` for every struct that contains no pointer.
#[derive(Debug)]
struct PodDerives;

impl bindgen::callbacks::ParseCallbacks for PodDerives {
    fn add_derives(&self, info: &bindgen::callbacks::DeriveInfo<'_>) -> Vec<String> {
        let derives = if info.name == "SdlSurface" { [].as_slice() } else { &["bytemuck::Pod", "bytemuck::Zeroable"] };
        derives.iter().map(ToString::to_string).collect()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let output_path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/layouts.rs");
    let bindings = bindgen::builder()
        .header(concat!(env!("CARGO_MANIFEST_DIR"), "/layouts.h"))
        .allowlist_type("[A-Z].*")
        .parse_callbacks(Box::new(PodDerives))
        .layout_tests(false)
        .derive_partialeq(true)
        .use_core()
        .generate()?
        .to_string();
    if std::env::args().all(|argument| argument != "--check") {
        fs::write(output_path, bindings)?;
    } else if fs::read_to_string(output_path)? != bindings {
        return Err("src/layouts.rs does not match layouts.h: run this again without --check".into());
    }
    Ok(())
}
