//! Controls headless Firefox through WebDriver BiDi.

use std::process::Command;

use serde_json::{Value, json};

use super::driver::{Connection, Driver};

const PREFERENCES: &str = r#"
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("fission.autostart", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
"#;
/// The code points with which WebDriver encodes named keys.
const KEY_CODE_POINTS: [(&str, &str); 9] = [
    ("Tab", "\u{e004}"),
    ("Enter", "\u{e006}"),
    ("Shift", "\u{e008}"),
    ("Control", "\u{e009}"),
    ("Escape", "\u{e00c}"),
    ("End", "\u{e010}"),
    ("Home", "\u{e011}"),
    ("ArrowLeft", "\u{e012}"),
    ("ArrowRight", "\u{e014}"),
];

pub struct Firefox {
    connection: Connection,
    /// The id of the tab.
    context: Value,
}

impl Firefox {
    pub fn launch() -> Self {
        let profile = tempfile::tempdir().unwrap();
        std::fs::write(profile.path().join("user.js"), PREFERENCES).unwrap();
        let mut command = Command::new("firefox-esr");
        command.args(["--headless", "--no-remote", "--remote-debugging-port=0", "--profile"]).arg(profile.path());
        command.env("HOME", profile.path());
        let mut connection = Connection::open(&mut command, profile, "WebDriver BiDi listening on ", "/session");
        connection.call_method("session.new", json!({ "capabilities": {} }));
        let context = connection.call_method("browsingContext.create", json!({ "type": "tab" }))["context"].take();
        let events =
            ["browsingContext.load", "log.entryAdded", "network.beforeRequestSent", "browsingContext.userPromptOpened"];
        connection.call_method("session.subscribe", json!({ "events": events, "contexts": [context] }));
        Self { connection, context }
    }

    fn call_in_context(&mut self, method: &str, mut params: Value) -> Value {
        params["context"] = self.context.clone();
        self.connection.call_method(method, params)
    }

    fn perform_actions(&mut self, device: &str, actions: &[Value]) {
        let source = json!({ "type": device, "id": device, "actions": actions });
        self.call_in_context("input.performActions", json!({ "actions": [source] }));
    }
}

impl Driver for Firefox {
    fn open_url(&mut self, url: &str) {
        self.connection.events.clear();
        self.call_in_context("browsingContext.navigate", json!({ "url": url, "wait": "none" }));
        // The option `wait` would also end when the previous page updates its URL fragment.
        let document_url = url.split('#').next();
        let is_loaded = |event: &Value| {
            event["method"] == "browsingContext.load"
                && event["params"]["url"].as_str().unwrap().split('#').next() == document_url
        };
        while !self.connection.events.iter().any(is_loaded) {
            self.connection.receive_message();
        }
    }

    fn evaluate_expression(&mut self, expression: &str) -> String {
        let params = json!({ "expression": expression, "awaitPromise": true, "target": { "context": self.context } });
        self.connection.call_method("script.evaluate", params)["result"]["value"].as_str().unwrap().to_owned()
    }

    fn send_key(&mut self, modifier: Option<&str>, key: &str) {
        let create_action = |kind, key| {
            let code_point = KEY_CODE_POINTS.into_iter().find(|&(name, _)| name == key).map(|(_, it)| it);
            json!({ "type": kind, "value": code_point.unwrap_or(key) })
        };
        let keys = modifier.into_iter().chain([key]);
        let presses = keys.clone().map(|key| create_action("keyDown", key));
        self.perform_actions("key", &Vec::from_iter(presses.chain(keys.rev().map(|key| create_action("keyUp", key)))));
    }

    fn click_point(&mut self, x: i64, y: i64) {
        let [press, release] = ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 }));
        self.perform_actions("pointer", &[json!({ "type": "pointerMove", "x": x, "y": y }), press, release]);
    }

    fn set_viewport(&mut self, width: u32, height: u32) {
        self.call_in_context(
            "browsingContext.setViewport",
            json!({ "viewport": { "width": width, "height": height } }),
        );
    }

    fn set_color_scheme(&mut self, scheme: &str) {
        self.evaluate_expression(&format!("document.documentElement.style.colorScheme = '{scheme}'"));
    }

    fn list_requests(&self) -> Vec<&Value> {
        self.connection.list_request_urls("network.beforeRequestSent")
    }

    fn capture_screenshot(&mut self) -> Value {
        self.call_in_context("browsingContext.captureScreenshot", json!({}))["data"].take()
    }
}
