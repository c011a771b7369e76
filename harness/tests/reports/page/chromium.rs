//! Controls headless Chromium through the DevTools protocol.

use std::process::Command;

use serde_json::{Value, json};

use super::driver::{Connection, Driver};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --hide-scrollbars --remote-debugging-port=0";

pub struct Chromium(Connection);

impl Chromium {
    /// Launches Chromium, and attaches to a blank page.
    pub fn launch() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("chromium");
        command.args(FLAGS.split_whitespace()).arg(format!("--user-data-dir={}", profile.path().display()));
        command.arg("--host-resolver-rules=MAP * ~NOTFOUND");
        #[cfg(unix)]
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let mut connection = Connection::open(&mut command, profile, "DevTools listening on ", "");
        let target = connection.call_method("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let attached = connection.call_method("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        connection.request_members = json!({ "sessionId": attached["sessionId"] });
        for domain in ["Page", "Runtime", "Network"] {
            connection.call_method(&format!("{domain}.enable"), json!({}));
        }
        connection.call_method("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        Self(connection)
    }
}

impl Driver for Chromium {
    fn open_url(&mut self, url: &str) {
        self.0.events.clear();
        self.0.call_method("Page.navigate", json!({ "url": url }));
        while !self.0.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
            self.0.receive_message();
        }
    }

    fn evaluate_expression(&mut self, expression: &str) -> String {
        let result = self.0.call_method("Runtime.evaluate", json!({ "expression": expression, "awaitPromise": true }));
        result["result"]["value"].as_str().unwrap().to_owned()
    }

    fn send_key(&mut self, modifier: Option<&str>, key: &str) {
        let modifiers = modifier.map_or(0, |modifier| if modifier == "Shift" { 8 } else { 2 });
        // Chromium selects the default action of a key by its code and its text.
        let (code, text) = match key {
            "Tab" => (b'\t', ""),
            "Enter" => (b'\r', "\r"),
            _ if let [byte] = key.as_bytes() => (byte.to_ascii_uppercase(), if modifier.is_none() { key } else { "" }),
            _ => (0, ""),
        };
        let code = if key == "-" { 189 } else { code };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({ "type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code, "modifiers": modifiers });
            self.0.call_method("Input.dispatchKeyEvent", event);
        }
    }

    fn click_point(&mut self, x: i64, y: i64) {
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.0.call_method("Input.dispatchMouseEvent", event);
        }
    }

    fn set_viewport(&mut self, width: u32, height: u32) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.0.call_method("Emulation.setDeviceMetricsOverride", metrics);
    }

    fn set_color_scheme(&mut self, scheme: &str) {
        let features = json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
        self.0.call_method("Emulation.setEmulatedMedia", features);
    }

    fn list_requests(&self) -> Vec<&Value> {
        self.0.list_request_urls("Network.requestWillBeSent")
    }

    fn capture_screenshot(&mut self) -> Value {
        self.0.call_method("Page.captureScreenshot", json!({}))["data"].take()
    }
}
