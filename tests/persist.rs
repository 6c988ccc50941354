#[path = "common/classes.rs"]
mod classes;
#[test]
fn make() {
    let l = node_runtime::persist::from_text(include_str!("fixtures/v1.txt"), &node_runtime::ClassMap::from_registry())
        .unwrap();
    let t = node_runtime::persist::to_text(&l.graph, &l.roots).unwrap();
    let l = node_runtime::persist::from_text(&t, &node_runtime::ClassMap::from_registry()).unwrap();
    std::fs::write("tests/fixtures/v1.txt", t).unwrap();
    std::fs::write("tests/fixtures/v1.bin", node_runtime::persist::to_bytes(&l.graph, &l.roots).unwrap()).unwrap();
}
