//! Seeded random programs, as text. Edges go anywhere, so loops may be irreducible, and blocks
//! unreachable.

use std::hash::{DefaultHasher, Hasher};

pub struct Dice(DefaultHasher);

impl Dice {
    pub fn new(seed: u64) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write_u64(seed);
        Dice(hasher)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.write_u8(0);
        (self.0.finish() % bound as u64) as usize
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// The text of each function.
pub fn program(dice: &mut Dice) -> Vec<String> {
    let function_count = 1 + dice.below(4);
    let mut functions = Vec::new();
    for number in 0..function_count {
        let most_blocks = if number == 0 { 14 } else { 5 };
        let writer = Writer {
            number,
            function_count,
            block_count: 1 + dice.below(most_blocks),
            may_recurse: dice.chance(30),
            write_percent: dice.pick(&[0, 12, 30]),
            empty_percent: dice.pick(&[0, 20, 70]),
            risk_percent: dice.pick(&[0, 15, 60]),
            heap_percent: dice.pick(&[0, 0, 30]),
            print_percent: dice.pick(&[0, 5, 20]),
            expressions: Vec::new(),
            dice,
        };
        functions.push(writer.function());
    }
    functions
}

/// Writes one function. `a` is never assigned and falls with each recursive call, and most
/// backward edges count up `n`, `m` or `k`, so that most runs end.
struct Writer<'a> {
    dice: &'a mut Dice,
    number: usize,
    function_count: usize,
    block_count: usize,
    may_recurse: bool,
    write_percent: usize,
    /// The share of blocks that at most copy, and so have no instructions.
    empty_percent: usize,
    /// The share of statements that are invariant, and may trap or read.
    risk_percent: usize,
    heap_percent: usize,
    print_percent: usize,
    /// Those so far, to be repeated.
    expressions: Vec<String>,
}

impl Writer<'_> {
    fn function(mut self) -> String {
        let start = "x = add a b; y = 2; z = b";
        let mut lines = vec![if self.may_recurse {
            format!("entry: {start}; d = sub a 1; t = less 0 a; switch t exit L0")
        } else {
            format!("entry: {start}; goto L0")
        }];
        for block in 0..self.block_count {
            let is_empty = self.dice.chance(self.empty_percent);
            let mut parts = Vec::new();
            for _ in 0..self.dice.below(if is_empty { 3 } else { 6 }) {
                parts.push(if is_empty {
                    self.copy()
                } else {
                    self.statement()
                });
            }
            parts.push(self.exit(block));
            lines.push(format!("L{block}: {}", parts.join("; ")));
        }
        lines.push("exit: r = mul x 31; r = add r y; r = mul r 31; r = sub r z; return r".into());
        lines.join("\n")
    }

    fn variable(&mut self) -> &'static str {
        self.dice.pick(&["x", "y", "z", "w"])
    }

    fn operand(&mut self) -> &'static str {
        match self.dice.below(10) {
            0..5 => self.variable(),
            5..8 => self.dice.pick(&["a", "b", "b", "n"]),
            _ => self.dice.pick(&["0", "1", "2", "2", "3", "-1"]),
        }
    }

    fn copy(&mut self) -> String {
        format!("{} = {}", self.variable(), self.operand())
    }

    /// Only `p` and `q` hold allocated addresses, which so never show in a result.
    fn heap_statement(&mut self) -> String {
        let pointer = self.dice.pick(&["p", "q"]);
        let variable = self.variable();
        let add_cell = format!("t = load {pointer}; {variable} = add {variable} t");
        match self.dice.below(5) {
            0 => format!("{pointer} = alloc"),
            1 => format!(
                "{pointer} = alloc; {add_cell}; store {pointer} {}",
                self.operand()
            ),
            2 => format!("{pointer} = {}", self.dice.pick(&["p", "q"])),
            3 => format!("store {pointer} {}", self.operand()),
            _ => add_cell,
        }
    }

    fn statement(&mut self) -> String {
        if self.dice.chance(self.heap_percent) {
            return self.heap_statement();
        }
        if self.dice.chance(self.print_percent) {
            return format!("print {}", self.operand());
        }
        if self.dice.chance(self.write_percent) {
            let any = self.operand();
            let address = self.dice.pick(&["0", any]);
            return format!("store {address} {}", self.operand());
        }
        if self.dice.chance(self.write_percent + 4) {
            let callee = self.dice.below(self.function_count);
            if callee > self.number || self.may_recurse {
                let first = if self.may_recurse { "d" } else { "a" };
                return format!(
                    "{} = call {callee} {first} {}",
                    self.variable(),
                    self.operand()
                );
            }
        }
        if self.dice.chance(self.risk_percent) {
            let risky = self.dice.pick(&["load 0", "load 0", "load b", "div a b"]);
            let variable = self.variable();
            return format!("t = {risky}; {variable} = add {variable} t");
        }
        if self.dice.chance(15) {
            return self.copy();
        }
        format!("{} = {}", self.variable(), self.expression())
    }

    fn expression(&mut self) -> String {
        if !self.expressions.is_empty() && self.dice.chance(35) {
            let earlier = self.dice.below(self.expressions.len());
            return self.expressions[earlier].clone();
        }
        let names = [
            "add", "add", "mul", "sub", "sub", "less", "div", "load", "load", "load",
        ];
        let expression = match self.dice.pick(&names) {
            "load" => format!("load {}", self.operand()),
            name => format!("{name} {} {}", self.operand(), self.operand()),
        };
        self.expressions.push(expression.clone());
        expression
    }

    fn later_label(&mut self, block: usize) -> String {
        let target = block + self.dice.pick(&[1, 1, 1, 2, 2, 3, 4]);
        if target < self.block_count {
            format!("L{target}")
        } else {
            "exit".to_owned()
        }
    }

    fn exit(&mut self, block: usize) -> String {
        let onward = self.later_label(block);
        let reach = self.dice.pick(&[2, 3, block + 1]);
        let back = block.saturating_sub(self.dice.below(reach));
        match self.dice.below(100) {
            0..3 => format!("return {}", self.operand()),
            3..5 => format!("goto L{back}"),
            5..10 => format!("switch {} {onward} L{back}", self.operand()),
            10..42 => {
                let count = self.dice.pick(&["n", "m", "k"]);
                format!("{count} = add {count} 1; t = less {count} 4; switch t {onward} L{back}")
            }
            42..66 => format!("goto {onward}"),
            _ => {
                let stores = self.dice.chance(self.write_percent);
                let verb = if stores { "signal" } else { "switch" };
                let mut words = vec![verb.to_owned(), self.operand().to_owned(), onward];
                for _ in 0..self.dice.pick(&[0, 1, 1, 1, 2, 4]) {
                    words.push(self.later_label(block));
                }
                words.join(" ")
            }
        }
    }
}
