//! The folders of node-runtime depend downwards only, as docs/architecture.md says.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. A folder may name those before it.
const FOLDERS: [&str; 12] = [
    "schema", "maps", "storage", "graph", "algo", "flow", "phase", "rewrite", "registry",
    "persist", "ssa", "private",
];

/// Where a class makes its column.
const EXCEPTION: (&str, &str) = ("schema/class.rs", "storage");

fn source_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(source_files(&path));
        } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs") {
            files.push(path);
        }
    }
    files
}

/// The first segment of each path from the crate's root, outside comments, macros and unit tests.
fn named_from_root(code: &str) -> Vec<&str> {
    let before_tests = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let mut names = Vec::new();
    for line in before_tests.lines() {
        let line = line.split("//").next().unwrap();
        for (start, prefix) in line.match_indices("crate::") {
            let rest = &line[start + prefix.len()..];
            let name = rest
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .next();
            if !line[..start].ends_with('$') {
                names.extend(name);
            }
        }
    }
    names
}

fn rank_of(file: &str) -> Option<usize> {
    let folder = file.split('/').next().unwrap();
    FOLDERS.iter().position(|&known| known == folder)
}

/// Going through the root's re-exports counts too, as it would hide the direction.
fn offences(file: &str, code: &str) -> Vec<String> {
    let Some(rank) = rank_of(file) else {
        return vec![format!("{file} is in no known folder")];
    };
    let is_macro = |name: &str| name.starts_with("__if_") || name == "counter";
    let is_allowed = |name| FOLDERS[..=rank].contains(&name) || (file, name) == EXCEPTION;
    let mut wrong = named_from_root(code);
    wrong.retain(|&name| !is_allowed(name) && !is_macro(name));
    let mut offences = Vec::from_iter(wrong.iter().map(|it| format!("{file} names crate::{it}")));

    let depth = file.matches('/').count() + usize::from(!file.ends_with("/mod.rs"));
    if code
        .lines()
        .any(|line| line.starts_with(&format!("use {}", "super::".repeat(depth))))
    {
        offences.push(format!("{file} climbs out of its folder"));
    }
    offences
}

/// The methods in a file's `impl Graph` blocks.
fn methods_of_graph(code: &str) -> Vec<&str> {
    let mut methods = Vec::new();
    for rest in code.split("\nimpl Graph {\n").skip(1) {
        let block = rest.split("\n}").next().unwrap();
        for line in block.lines().filter(|line| line.starts_with("    pub")) {
            let (_, signature) = line.split_once("fn ").unwrap();
            methods.extend(signature.split(['(', '<']).next());
        }
    }
    methods
}

/// A call names no folder, so `offences` does not see it.
fn calls_on_graph(code: &str, method: &str) -> bool {
    let on_self = format!("self.{method}(");
    let on_graph = format!("graph.{method}(");
    let is_in_graph = code.contains("\nimpl Graph {\n");
    let before_tests = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let mut lines = before_tests
        .lines()
        .map(|line| line.split("//").next().unwrap());
    lines.any(|line| line.contains(&on_graph) || (is_in_graph && line.contains(&on_self)))
}

/// The code of each file in a folder, by its path from `src`.
fn sources() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("node-runtime/src");
    let mut sources = BTreeMap::new();
    for path in source_files(&root) {
        let file = path.strip_prefix(&root).unwrap().to_str().unwrap();
        let code = fs::read_to_string(&path).unwrap();
        sources.insert(file.replace('\\', "/"), code);
    }
    sources.remove("lib.rs");
    sources
}

#[test]
fn imports_run_one_way() {
    let mut found = Vec::new();
    for (file, code) in sources() {
        found.extend(offences(&file, &code));
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn no_folder_calls_a_method_that_a_later_one_gives_the_graph() {
    let sources = sources();
    let mut ranks = BTreeMap::new();
    for (file, code) in &sources {
        for method in methods_of_graph(code) {
            ranks.insert(method, rank_of(file));
        }
    }
    assert_eq!(ranks["ancestors"], rank_of("algo"));

    // The folders before `graph` cannot name the type, and only mention its methods in messages.
    let users = sources
        .iter()
        .filter(|(file, _)| rank_of(file) >= rank_of("graph"));
    let mut found = Vec::new();
    for (file, code) in users {
        for (method, &rank) in &ranks {
            if rank > rank_of(file) && calls_on_graph(code, method) {
                found.push(format!("{file} calls {method}"));
            }
        }
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn each_way_around_the_order_is_noticed() {
    for code in [
        "use crate::graph::Graph;",
        "let g = crate::Graph::new();",
        "use crate::{a, b};",
    ] {
        assert_eq!(offences("storage/rows.rs", code).len(), 1, "{code}");
    }
    assert_eq!(offences("storage/mod.rs", "use super::graph;").len(), 1);
    assert_eq!(offences("loose.rs", "").len(), 1);
    assert_eq!(
        offences("graph/add.rs", "use crate::storage::Slot; // crate::flow"),
        [""; 0]
    );
}
