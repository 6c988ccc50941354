use super::syntax::*;

/// SplitMix64.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Random(seed)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }
}

/// What may stand at a place.
#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    /// The region takes several blocks.
    has_blocks: bool,
    /// A region around it carries no variables.
    is_sealed: bool,
    has_counter: bool,
    may_break: bool,
}

struct Generator<'a> {
    random: &'a mut Random,
    callees: std::ops::Range<usize>,
    /// How many statements are left.
    budget: usize,
    theme: Theme,
}

/// What a program mostly does.
#[derive(Clone, Copy, PartialEq)]
enum Theme {
    Anything,
    /// So whole regions are pure.
    Arithmetic,
    /// Its cells often have several names, and a trap may come between two stores.
    Memory,
}

pub fn program(random: &mut Random) -> Vec<Function> {
    let count = 1 + random.below(3);
    let theme = [Theme::Anything, Theme::Arithmetic, Theme::Memory][random.below(3)];
    let function = |number: usize| {
        let budget = if number == 0 { 24 } else { 1 + random.below(5) };
        let mut generator = Generator {
            random,
            callees: number + 1..count,
            budget,
            theme,
        };
        let place = Place {
            has_blocks: true,
            ..Place::default()
        };
        let statements = generator.statements(place, if theme == Theme::Memory { 20 } else { 6 });
        Function(
            Scope {
                statements,
                ending: None,
            },
            generator.expression(place, 2),
        )
    };
    (0..count).map(function).collect()
}

impl Generator<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.random.below(bound)
    }

    fn statements(&mut self, place: Place, most: usize) -> Vec<Statement> {
        let count = (1 + self.below(most)).min(self.budget);
        self.budget -= count;
        (0..count).map(|_| self.statement(place)).collect()
    }

    fn scope(&mut self, outer: Place, has_blocks: bool) -> Scope {
        let place = Place {
            depth: outer.depth + 1,
            has_blocks,
            ..outer
        };
        let statements = if self.below(8) == 0 {
            Vec::new()
        } else {
            self.statements(place, 3)
        };
        let ending = match self.below(if self.theme == Theme::Arithmetic {
            100
        } else {
            30
        }) {
            0 | 1 => Some(Ending::Return(self.expression(place, 1))),
            2 => Some(Ending::Trap),
            3..12 if place.may_break => Some(Ending::Break(self.expression(place, 1))),
            _ => None,
        };
        Scope { statements, ending }
    }

    fn form(&mut self, place: Place) -> (Form, bool) {
        match self.below(4) {
            0 => (Form::Odd, true),
            1 | 2 if place.has_blocks => (Form::Branches, true),
            _ => (Form::Structured, false),
        }
    }

    fn statement(&mut self, place: Place) -> Statement {
        let [variable, cell] = [self.below(VARIABLES), self.below(CELLS)];
        let value = self.expression(place, 2);
        let sealed = Place {
            is_sealed: true,
            may_break: false,
            ..place
        };
        // A break would leave `odd.times`, so that one has none that is meant for another.
        let unbroken = Place {
            may_break: false,
            ..place
        };
        let mut kind = self.below(if place.depth < 4 { 23 } else { 11 });
        if self.theme == Theme::Arithmetic && matches!(kind, 5..11 | 20..) && self.below(4) > 0 {
            kind = 0;
        }
        if self.theme == Theme::Memory && self.below(3) > 0 {
            kind = [5, 6, 6, 6, 7, 8, 9, 9, 10][self.below(9)];
        }
        match kind {
            0 | 1 if !place.is_sealed && self.below(3) == 0 => {
                Statement::SetFlag(self.condition(place))
            }
            8 => Statement::SetGlobal(self.below(2), value),
            7 if self.below(3) == 0 => Statement::PrivateStore(cell, value),
            9 if !place.is_sealed && self.below(2) == 0 => {
                Statement::NewPair([cell, self.below(CELLS)], value)
            }
            0..5 if !place.is_sealed => Statement::Assign(variable, value),
            9 if !place.is_sealed => Statement::NewCell(cell, value),
            10 if !place.is_sealed => Statement::Alias(cell, self.below(CELLS)),
            0..3 | 5 => Statement::Print(value),
            3..11 => Statement::Store(cell, value),
            11..15 => {
                let (form, has_blocks) = self.form(place);
                let condition = self.condition(place);
                Statement::If(
                    form,
                    condition,
                    [(); 2].map(|()| self.scope(place, has_blocks)),
                )
            }
            15..18 => Statement::For(
                value,
                self.scope(
                    Place {
                        has_counter: true,
                        ..place
                    },
                    false,
                ),
            ),
            18 | 19 => {
                let (form, has_blocks) = self.form(place);
                // The counter of `scf.while` is a variable, which no break may pass.
                Statement::Repeat(form, value, self.scope(unbroken, has_blocks))
            }
            20 => Statement::Noisy(value, self.scope(unbroken, true)),
            // A break makes each region around it opaque.
            21 if place.depth == 0 => Statement::Breakable(
                variable,
                value,
                self.scope(
                    Place {
                        may_break: true,
                        ..sealed
                    },
                    true,
                ),
            ),
            _ => Statement::Twice(self.scope(sealed, true)),
        }
    }

    fn condition(&mut self, place: Place) -> Condition {
        match self.below(8) {
            known @ (0 | 1) => Condition::Known(known == 1),
            2..5 => Condition::Flag,
            _ => Condition::Less([(); 2].map(|()| self.expression(place, 1))),
        }
    }

    fn expression(&mut self, place: Place, height: usize) -> Expression {
        use Operator::*;
        if self.theme == Theme::Memory {
            match self.below(12) {
                0..4 => return Expression::Load(self.below(CELLS)),
                4..8 => return Expression::Number(self.below(50) as i64),
                8 => {
                    let operands = [Expression::Number(100), Expression::Variable(0)];
                    return Expression::Binary(Div, operands.into());
                }
                _ => {}
            }
        }
        match self.below(if height == 0 { 9 } else { 20 }) {
            0..3 => Expression::Number(self.below(5) as i64 - 1),
            3 if place.has_counter => Expression::Counter,
            3..7 => Expression::Variable(self.below(VARIABLES)),
            7 if self.below(2) == 0 => Expression::Global(self.below(2)),
            7 | 8 => Expression::Load(self.below(CELLS)),
            9 | 10 if !self.callees.is_empty() => {
                let callee = self.callees.start + self.below(self.callees.len());
                Expression::Call(callee, self.below(CELLS), self.operands(place, height))
            }
            11 if place.depth < 4 => {
                let condition = self.condition(Place { depth: 4, ..place });
                let sides = [(); 2].map(|()| {
                    let inner = Place {
                        depth: place.depth + 1,
                        ..place
                    };
                    (self.scope(place, false), self.expression(inner, height - 1))
                });
                Expression::If(condition.into(), sides.into())
            }
            _ => {
                let operator = [Add, Mul, And][self.below(3)];
                let operator = if self.below(20) == 0 { Div } else { operator };
                Expression::Binary(operator, self.operands(place, height))
            }
        }
    }

    fn operands(&mut self, place: Place, height: usize) -> Box<[Expression; 2]> {
        [(); 2].map(|()| self.expression(place, height - 1)).into()
    }
}
