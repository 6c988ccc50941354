//! Random programs that compute much with a few locals, in loops and branches.
//!
//! wasm-smith's rarely do, and that is where the passes and the sharing of locals can go wrong.

const LOCALS: u32 = 6;

const BINARY: [&str; 25] = [
    "add", "sub", "mul", "and", "or", "xor", "shl", "shr_s", "shr_u", "rotl", "rotr", "div_s",
    "div_u", "rem_s", "rem_u", "eq", "ne", "lt_s", "lt_u", "gt_s", "gt_u", "le_s", "le_u", "ge_s",
    "ge_u",
];
const DIVISIONS: std::ops::Range<usize> = 11..15;
const UNARY: [&str; 5] = ["clz", "ctz", "popcnt", "extend8_s", "extend16_s"];
const LOADS: [&str; 6] = ["load", "load", "load8_u", "load8_s", "load16_u", "load16_s"];
const STORES: [&str; 4] = ["store", "store", "store8", "store16"];
const CONSTANTS: [i64; 11] = [0, 0, 1, 1, -1, 2, 33, 200, 255, i32::MIN as i64, i64::MIN];

pub fn generate(seed: u64) -> Vec<u8> {
    let mut writer = Writer {
        random: fastrand::Rng::with_seed(seed),
        labels: Vec::new(),
    };
    let body = writer.statements(4, 8);
    let helper = writer.statements(2, 4).replace("$once", "$mix");
    let results: String = (0..LOCALS).map(|it| format!("(local.get {it})")).collect();
    let types = "i32 ".repeat(LOCALS as usize);
    let locals = "i32 ".repeat(LOCALS as usize - 2);
    let text = format!(
        r#"(module
          (memory (export "memory") 1)
          (global $fuel (mut i32) (i32.const 60))
          (global $state (export "state") (mut i32) (i32.const 0))
          (global $other (export "other") (mut i32) (i32.const 0))
          (func $mix (param i32 i32) (result i32) (i32.sub (local.get 1) (local.get 0)))
          (func $swap (param i32 i32) (result i32 i32) (local.get 1) (local.get 0))
          (func $forward (param i32) (result i32) (return_call $mix (local.get 0) (i32.const 3)))
          (func $poke (param i32) (i32.store (i32.const 4) (local.get 0)))
          (func $once (param i32 i32) (result i32) (local {locals}) (local $n i32)
            {helper} (local.get 2))
          (func (export "main") (param i32 i32) (result {types}) (local {locals}) (local $n i32)
            {body} {results}))"#
    );
    wat::parse_str(text).unwrap()
}

struct Writer {
    random: fastrand::Rng,
    /// The labels that a branch can leave by, which carry nothing.
    labels: Vec<String>,
}

impl Writer {
    fn statements(&mut self, depth: u32, most: u32) -> String {
        let count = self.random.u32(1..=most);
        (0..count).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let [a, b] = [self.local(), self.local()];
        let [x, y] = [self.narrow(2), self.narrow(2)];
        match self.random.u32(..if depth == 0 { 9 } else { 20 }) {
            0..=2 => format!("(local.set {a} {x})"),
            3 => format!("(local.get {a}) (local.get {b}) (local.set {a}) (local.set {b})"),
            4 => format!("(call $swap {x} {y}) (local.set {a}) (local.set {b})"),
            5 if self.random.bool() => format!("(i32.store (i32.and {x} (i32.const 12)) {y})"),
            5 => (0..4).map(|_| self.access()).collect(),
            6 if self.random.u8(..4) == 0 => format!("(local.set {a} (call $once {x} {y}))"),
            6 => format!("(global.set $state {x}) (call $poke {y})"),
            7 | 8 if self.labels.is_empty() => format!("(drop {x})"),
            7 => format!("(br_if {} {x})", self.label()),
            8 => {
                let cases = [self.label(), self.label(), self.label()].join(" ");
                format!("(if {y} (then (br_table {cases} (i32.and {x} (i32.const 3)))))")
            }
            9 => format!("(if {x} (then {}))", self.statements(depth - 1, 3)),
            10 | 11 => {
                let arms = [self.statements(depth - 1, 3), self.statements(depth - 1, 3)];
                format!("(if {x} (then {}) (else {}))", arms[0], arms[1])
            }
            12 | 13 => self.block(depth),
            14 | 15 if !self.labels.is_empty() => {
                // As a search does when it has found something.
                let result = self.narrow(0);
                let ending = format!("(call $poke {y}) (local.set {a} {result})");
                format!("(if {x} (then {ending} (br {})))", self.label())
            }
            16 | 17 => self.early_exits(depth),
            _ => self.repetition(depth),
        }
    }

    /// Accesses of several sizes that may overlap, with a rare trap among them.
    fn access(&mut self) -> String {
        let local = self.local();
        let value = self.narrow(0);
        let offset = self.random.choice([0, 0, 0, 1, 2, 4]).unwrap();
        let address = match self.random.u8(..40) {
            0 => "(local.get 0)",
            1..=10 => "(i32.const 4)",
            _ => "(i32.and (local.get 1) (i32.const 7))",
        };
        let global = self.random.choice(["$state", "$other"]).unwrap();
        match self.random.u8(..8) {
            0 => format!("(global.set {global} {value})"),
            1 => format!("(local.set {local} (global.get {global}))"),
            2..=4 => {
                let store = self.random.choice(STORES).unwrap();
                format!("(i32.{store} offset={offset} {address} {value})")
            }
            _ => {
                let load = self.random.choice(LOADS).unwrap();
                let mask = self.random.choice([-1, 127, 255, 0xffff]).unwrap();
                let loaded = format!("(i32.{load} offset={offset} {address})");
                format!("(local.set {local} (i32.and {loaded} (i32.const {mask})))")
            }
        }
    }

    /// Locals get defaults, which branches to one label pass on unless the block runs to its end.
    fn early_exits(&mut self, depth: u32) -> String {
        let label = format!("$l{}", self.labels.len());
        self.labels.push(label.clone());
        let [a, b] = [self.local(), self.local()];
        let mut code = format!("(local.set {a} {})", self.narrow(0));
        for _ in 0..self.random.u8(2..12) {
            code += &match self.random.u8(..8) {
                0 => format!("(local.set {b} {})", self.narrow(0)),
                1 => self.statement(depth - 1),
                _ => format!("(br_if {label} {})", self.narrow(1)),
            };
        }
        self.labels.pop();
        format!("(block {label} {code} (local.set {a} {}))", self.narrow(1))
    }

    fn block(&mut self, depth: u32) -> String {
        let label = format!("$l{}", self.labels.len());
        self.labels.push(label.clone());
        let body = self.statements(depth - 1, 4);
        self.labels.pop();
        format!("(block {label} {body})")
    }

    /// It counts down a global that all loops share, or else a parameter of the loop.
    fn repetition(&mut self, depth: u32) -> String {
        if self.random.u8(..3) > 0 {
            let body = self.block(depth);
            let burn = "(global.set $fuel (i32.sub (global.get $fuel) (i32.const 1)))";
            let has_fuel = "(i32.gt_s (global.get $fuel) (i32.const 0))";
            let condition = self.narrow(1);
            return format!("(loop {body} {burn} (if {has_fuel} (then (br_if 1 {condition}))))");
        }
        let value = self.narrow(1);
        let local = self.local();
        let step = format!("(local.set {local} (i32.add {value} (local.get {local})))");
        let again = "(i32.const 1) (i32.shr_u) (local.tee $n) (local.get $n) (br_if 0) (drop)";
        format!("(i32.const 9) (loop (param i32) {step} {again})")
    }

    fn label(&mut self) -> String {
        self.random.choice(&self.labels).unwrap().clone()
    }

    fn local(&mut self) -> u32 {
        self.random.u32(..LOCALS)
    }

    /// An expression of type `i32`.
    fn narrow(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.random.u8(..3) {
                0 => format!("(i32.const {})", self.constant() as i32),
                _ => format!("(local.get {})", self.local()),
            };
        }
        let [x, y] = [self.narrow(depth - 1), self.narrow(depth - 1)];
        match self.random.u8(..16) {
            0..=2 => self.narrow(0),
            3..=6 => format!("(i32.{} {x} {y})", self.binary(0..BINARY.len())),
            7 => format!("(i32.{} {x})", self.random.choice(UNARY).unwrap()),
            8 => format!("(i32.eqz {x})"),
            9 => format!("(local.tee {} {x})", self.local()),
            10 => format!("(select {x} {y} {})", self.narrow(0)),
            11 => format!("(i32.load (i32.and {x} (i32.const 12)))"),
            12 if self.random.bool() => format!("(call $forward {x})"),
            12 => format!("(call $mix {x} (global.get $state))"),
            13 => format!("(if (result i32) {} (then {x}) (else {y}))", self.narrow(0)),
            14 => format!("(i32.wrap_i64 {})", self.wide(2)),
            _ if self.random.bool() => format!("(i64.eqz {})", self.wide(1)),
            _ => {
                let comparison = self.binary(DIVISIONS.end..BINARY.len());
                format!("(i64.{comparison} {} {})", self.wide(1), self.wide(1))
            }
        }
    }

    /// An expression of type `i64`.
    fn wide(&mut self, depth: u32) -> String {
        match self.random.u8(..if depth == 0 { 3 } else { 7 }) {
            0 => format!("(i64.const {})", self.constant()),
            1 => format!("(i64.extend_i32_s {})", self.narrow(0)),
            2 => format!("(i64.extend_i32_u {})", self.narrow(0)),
            3 => format!(
                "(i64.{} {})",
                self.random.choice(UNARY).unwrap(),
                self.wide(0)
            ),
            4 => format!("(i64.add {} {})", self.wide(0), self.wide(0)),
            _ => {
                let operator = self.binary(0..DIVISIONS.end);
                format!("(i64.{operator} {} {})", self.wide(depth - 1), self.wide(0))
            }
        }
    }

    /// Divisions are rare, or most programs would soon trap.
    fn binary(&mut self, range: std::ops::Range<usize>) -> &'static str {
        let index = self.random.usize(range.clone());
        let is_passed_over = DIVISIONS.contains(&index) && self.random.u8(..6) > 0;
        BINARY[if is_passed_over { range.start } else { index }]
    }

    fn constant(&mut self) -> i64 {
        self.random.choice(CONSTANTS).unwrap()
    }
}
