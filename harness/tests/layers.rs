//! The layers of each crate: a module imports only from lower layers, and no files import each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use libtest_mimic::Trial;

use crate::support::{create_trials, get_repository_root, list_files};

pub fn list_trials() -> Vec<Trial> {
    create_trials![imports_follow_layers, violations_are_detected]
}

/// Each source directory, with its top-level modules from the lowest layer to the highest.
const LAYERS: [(&str, &str); 4] = [
    (
        "port/src",
        "geometry keys controls random undefined char_type level rules sequence character collision state saved_state \
         logic game snapshot",
    ),
    (
        "sdlpop-sys/src",
        "layouts build_info config error delta state symbols executable ipc image worker client unsupported",
    ),
    (
        "harness",
        "util frame trace settings level machine scenario generate engine compare ledger backend subject export check \
         shrink fuzz search bench report",
    ),
    ("harness/cli", "help_examples signals output options limits commands command_line"),
];

type ModulePath = Vec<String>;
/// The source text of each module of a crate.
type Sources = BTreeMap<ModulePath, String>;

/// Reads the modules under `directory`, without the crate root, tests, comments and nested crates.
fn read_sources(directory: &Path) -> Sources {
    let mut sources = Sources::new();
    for file in list_files(directory).into_iter().filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let path = file.strip_prefix(directory).unwrap().with_extension("");
        let module: ModulePath =
            path.iter().map(|name| name.to_str().unwrap().to_owned()).filter(|it| it != "mod").collect();
        if !["lib", "main", "cli", "benches"].contains(&&*module[0]) && !module.iter().any(|it| it.ends_with("tests")) {
            let text = std::fs::read_to_string(file).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            sources.insert(module, code.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n"));
        }
    }
    sources
}

/// Parses the path or the `use` tree at the start of `text`, and appends each of its paths to `prefix`.
fn parse_paths(text: &mut &str, mut prefix: ModulePath, paths: &mut Vec<ModulePath>) {
    loop {
        *text = text.trim_start();
        if let Some(rest) = text.strip_prefix('{') {
            *text = rest;
            while !text.trim_start().starts_with('}') {
                parse_paths(text, prefix.clone(), paths);
                *text = text[text.find([',', '}']).unwrap()..].trim_prefix(',');
            }
            *text = &text.trim_start()[1..];
            return;
        }
        let (name, rest) =
            text.split_at(text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len()));
        match name {
            "crate" => prefix.clear(),
            "super" => _ = prefix.pop(),
            "self" | "" => {}
            _ => prefix.push(name.to_owned()),
        }
        *text = rest.trim_prefix("::");
        if !rest.starts_with("::") {
            return paths.push(prefix);
        }
    }
}

/// Lists the absolute paths that start at each occurrence of one of `starts` in the source of `module`.
fn list_paths(sources: &Sources, module: &[String], starts: &[&str]) -> Vec<ModulePath> {
    let (text, mut paths) = (&sources[module], Vec::new());
    for (offset, start) in starts.iter().flat_map(|start| text.match_indices(start)) {
        if !text[..offset].ends_with(|it: char| it.is_alphanumeric() || it == ':' || it == '_') {
            parse_paths(
                &mut text[offset..].trim_prefix(start.trim_suffix("crate::").trim_suffix("super::")),
                module.to_vec(),
                &mut paths,
            );
        }
    }
    paths
}

/// Returns the module that defines `path`, following re-exports. The empty path is the crate root.
fn resolve_path(sources: &Sources, path: &[String]) -> ModulePath {
    let length = (1..=path.len()).rfind(|&length| sources.contains_key(&path[..length])).unwrap_or(0);
    let (module, item) = (&path[..length], path.get(length));
    let is_re_export =
        |it: &ModulePath| it.last() == item && it.len() > length + 1 && sources.contains_key(&it[..=length]);
    let re_exports = if length > 0 { list_paths(sources, module, &["use "]) } else { Vec::new() };
    re_exports.into_iter().find(is_re_export).map_or(module.to_vec(), |target| resolve_path(sources, &target))
}

fn list_violations(sources: &Sources, layers: &str) -> BTreeSet<String> {
    let get_layer =
        |module: &ModulePath| layers.split_whitespace().position(|name| module.first().is_some_and(|it| it == name));
    let (mut violations, mut edges) = (BTreeSet::new(), BTreeSet::new());
    for module in sources.keys() {
        if get_layer(module).is_none() {
            violations.insert(format!("{} has no layer", module[0]));
        }
        for target in
            list_paths(sources, module, &["crate::", "super::"]).iter().map(|path| resolve_path(sources, path))
        {
            if target.is_empty() || get_layer(&target) > get_layer(module) {
                violations.insert(format!(
                    "{} imports from the higher layer `{}`",
                    module.join("::"),
                    target.join("::")
                ));
            }
            // The edge joins the two sibling files or directories that contain the modules.
            if let Some(depth) = module.iter().zip(&target).position(|(from, to)| from != to) {
                edges.insert((module[..=depth].join("::"), target[..=depth].join("::")));
            }
        }
    }
    // What remains after removing all edges that lead to no other edge, or follow none, is on a cycle.
    while let Some(edge) =
        edges.iter().find(|(from, to)| !edges.iter().any(|it| it.0 == *to) || !edges.iter().any(|it| it.1 == *from))
    {
        edges.remove(&edge.clone());
    }
    violations.extend(edges.iter().map(|(from, to)| format!("{from} imports {to} in a cycle")));
    violations
}

fn imports_follow_layers() {
    // A package of popdiff alone has no sources of the other crates.
    for (directory, layers) in
        LAYERS.into_iter().filter(|(directory, _)| get_repository_root().join(directory).is_dir())
    {
        let sources = read_sources(&get_repository_root().join(directory));
        assert!(sources.len() >= layers.split_whitespace().count(), "{directory}");
        assert_eq!(list_violations(&sources, layers), BTreeSet::new(), "{directory}");
    }
}

fn violations_are_detected() {
    let find_violations = |low_source: &str, second_source: &str| {
        let modules = [
            ("low", low_source),
            ("high", "mod first;\nmod second;\npub use first::{First, Other};\npub use second::Second;"),
            ("high::first", "use super::second::Second;\nuse crate::low::Low;"),
            ("high::second", second_source),
        ];
        let sources = modules.map(|(path, text)| (path.split("::").map(str::to_owned).collect(), text.to_owned()));
        Vec::from_iter(list_violations(&sources.into(), "low high"))
    };
    assert_eq!(find_violations("", "use crate::{low::Low, high::Second};"), [""; 0]);
    let upward_import = "low imports from the higher layer `high::second`".to_owned();
    assert!(find_violations("fn run() { crate::high::Second::new() }", "").contains(&upward_import));
    assert_eq!(find_violations("use crate::ReExport;", ""), ["low imports from the higher layer ``"]);
    assert_eq!(find_violations("", "use super::Other;").len(), 2);
}
