//! `lib:`, a shared library with the interface of `include/popdiff.h`.
//!
//! A worker process, which is this executable started again, loads the library. The worker implements the line protocol
//! of `exec:`, but sends binary frames.

cfg_select! {
    target_os = "linux" => {
        #[allow(unsafe_code)]
        mod game;
        #[allow(unsafe_code)]
        mod history;
        #[allow(unsafe_code)]
        mod interface;
        #[allow(unsafe_code)]
        mod output;
        #[allow(unsafe_code)]
        mod worker;

        pub use worker::make_library_launcher;
    }
    _ => {
        pub fn make_library_launcher(_: &std::path::Path) -> anyhow::Result<super::process::ProcessLauncher> {
            anyhow::bail!("libraries can be loaded on Linux only. `exec:` and `trace:` work everywhere")
        }
    }
}
