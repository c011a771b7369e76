//! A user's actions on the page, and queries of its DOM, in any browser.

use std::path::Path;

use serde_json::{Value, json};

use super::driver::Driver;
use crate::support::Sandbox;

pub type Subtest = fn(&mut Browser, &Sandbox);

pub struct Browser {
    pub driver: Box<dyn Driver>,
    load_count: u32,
}

impl Browser {
    pub fn new(driver: impl Driver + 'static) -> Self {
        Self { driver: Box::new(driver), load_count: 0 }
    }

    /// Loads `page` with the URL fragment `fragment`. A unique query string forces a reload.
    pub fn open_page(&mut self, page: &Path, fragment: &str) {
        self.load_count += 1;
        self.driver.open_url(&format!("file://{}?{}#{fragment}", page.display(), self.load_count));
    }

    /// Lists the requested files and network URLs, except the page itself and the browser's own request for an icon.
    pub fn list_resource_requests(&self) -> Vec<&str> {
        let query = format!(".html?{}", self.load_count);
        let urls = self.driver.list_requests().into_iter().filter_map(Value::as_str);
        let urls = urls.filter(|url| url.starts_with("file:") || url.starts_with("http"));
        urls.filter(|url| !url.contains(&query) && !url.ends_with("/favicon.ico")).collect()
    }

    pub fn evaluate_script(&mut self, expression: &str) -> Value {
        let expression = format!("(async () => JSON.stringify((await ({expression})) ?? null))()");
        serde_json::from_str(&self.driver.evaluate_expression(&expression)).unwrap()
    }

    /// Polls the expression `condition`. The timeout of the connection applies.
    pub fn wait_until(&mut self, condition: &str) {
        self.evaluate_script(&format!("new Promise((resolve) => setInterval(() => ({condition}) && resolve(), 10))"));
    }

    /// Evaluates `element.{property}` for each `element` that matches `selector`, and joins the results with commas.
    pub fn query_property(&mut self, selector: &str, property: &str) -> String {
        let script =
            format!("[...document.querySelectorAll({})].map((element) => element.{property}).join()", json!(selector));
        self.evaluate_script(&script).as_str().unwrap().to_owned()
    }

    pub fn get_text(&mut self, selector: &str) -> String {
        self.query_property(selector, "textContent")
    }

    pub fn get_tick(&mut self) -> String {
        self.query_property("#tick", "value")
    }

    /// Presses and releases `key`, which may have the prefix `Shift+` or `Control+`.
    pub fn press_key(&mut self, key: &str) {
        let (modifier, key) = key.split_once('+').map_or((None, key), |(modifier, key)| (Some(modifier), key));
        self.driver.send_key(modifier, key);
    }

    /// Clicks the input that matches `selector`, and replaces its content with `text`.
    pub fn type_text(&mut self, selector: &str, text: &str) {
        self.click_element(selector, 0.2);
        self.press_key("Control+a");
        text.chars().for_each(|character| self.press_key(&character.to_string()));
    }

    /// Selects the option with `value`. The popup of a `select` element is outside the page, and takes no clicks.
    pub fn select_option(&mut self, selector: &str, value: &str) {
        let element =
            format!("Object.assign(document.querySelector({}), {{ value: {} }})", json!(selector), json!(value));
        self.evaluate_script(&format!("{element}.dispatchEvent(new Event('input', {{ bubbles: true }}))"));
    }

    /// Clicks the element that matches `selector`, at `width_fraction` of its width from its left edge.
    pub fn click_element(&mut self, selector: &str, width_fraction: f64) {
        let element = format!("document.querySelector({})", json!(selector));
        let bounds = self.evaluate_script(&format!(
            "{element}.scrollIntoView({{ block: 'nearest' }}), {element}.getBoundingClientRect()"
        ));
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| bounds[name].as_f64().unwrap());
        self.driver.click_point((x + width_fraction * width).round() as i64, (y + height / 2.0) as i64);
    }
}
