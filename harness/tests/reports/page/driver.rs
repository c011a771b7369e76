//! The operations that differ between browsers, and the connection to a browser's process.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::{Message, WebSocket};

pub trait Driver {
    /// Loads `url`, and waits for its `load` event.
    fn open_url(&mut self, url: &str);
    /// Evaluates `expression`, which must result in a promise of a string.
    fn evaluate_expression(&mut self, expression: &str) -> String;
    /// Presses and releases `key` while `modifier` is held. Both are values of `KeyboardEvent.key`.
    fn send_key(&mut self, modifier: Option<&str>, key: &str);
    fn click_point(&mut self, x: i64, y: i64);
    fn set_viewport(&mut self, width: u32, height: u32);
    /// Selects `light` or `dark` for the current page.
    fn set_color_scheme(&mut self, scheme: &str);
    /// Returns the URLs that were requested since the latest `open_url`.
    fn list_requests(&self) -> Vec<&Value>;
    /// Returns a PNG image in base 64.
    fn capture_screenshot(&mut self) -> Value;
}

/// Kills the browser when dropped, and then removes its profile directory.
struct ProcessGuard(Child, #[expect(dead_code)] TempDir);

impl Drop for ProcessGuard {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A WebSocket with the message format that the DevTools protocol and WebDriver BiDi share.
pub struct Connection {
    socket: WebSocket<TcpStream>,
    call_count: u64,
    /// The members that each request has in addition to its id, method and parameters.
    pub request_members: Value,
    pub events: Vec<Value>,
    _process: ProcessGuard,
}

impl Connection {
    /// Spawns `command`, and connects to the URL that it prints after `url_prefix`, with `path` appended.
    pub fn open(command: &mut Command, profile: TempDir, url_prefix: &str, path: &str) -> Self {
        let mut process = ProcessGuard(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap(), profile);
        let mut lines = BufReader::new(process.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let url = lines.find_map(|line| Some(format!("{}{path}", line.strip_prefix(url_prefix)?)));
        std::thread::spawn(|| lines.count());
        let url = url.expect("the browser did not start");
        let stream = TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.set_nodelay(true).unwrap();
        let socket = tungstenite::client(url, stream).unwrap().0;
        Self { socket, call_count: 0, request_members: json!({}), events: Vec::new(), _process: process }
    }

    /// Panics if the message reports an uncaught exception or a dialog.
    pub fn receive_message(&mut self) -> Value {
        let message: Value = serde_json::from_slice(&self.socket.read().unwrap().into_data()).unwrap();
        match message["method"].as_str() {
            Some("Runtime.exceptionThrown" | "Page.javascriptDialogOpening" | "browsingContext.userPromptOpened") => {
                panic!("{message:#}")
            }
            Some("log.entryAdded") => assert_ne!(message["params"]["level"], "error", "{message:#}"),
            Some(_) => self.events.push(message.clone()),
            None => {}
        }
        message
    }

    pub fn call_method(&mut self, method: &str, params: Value) -> Value {
        self.call_count += 1;
        let mut request = self.request_members.clone();
        (request["id"], request["method"], request["params"]) = (self.call_count.into(), method.into(), params);
        self.socket.send(Message::text(request.to_string())).unwrap();
        loop {
            let mut response = self.receive_message();
            if response["id"] == self.call_count {
                assert!(response["error"].is_null(), "{method}: {response:#}");
                assert!(response["result"]["exceptionDetails"].is_null(), "{request}: {response:#}");
                return response["result"].take();
            }
        }
    }

    /// Returns the request URLs of the events with `method`.
    pub fn list_request_urls(&self, method: &str) -> Vec<&Value> {
        let events = self.events.iter().filter(|event| event["method"] == method);
        events.map(|event| &event["params"]["request"]["url"]).collect()
    }
}
