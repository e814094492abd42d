//! A tile that is larger than shared memory, and so stays in its threads' registers.
//!
//! Between two stages it passes through shared memory in parts: first the real parts and then the
//! imaginary ones, each in one or more windows of the positions that the whole tile would take.

use super::index::Index;
use super::value::Value;
use super::{Emitter, Place};
use crate::generator::tile::Stage;
use crate::tree::{Address, Array, Expr, Scope, Statement, Type};

/// One of the butterflies that a thread holds.
struct Held {
    exists: Expr,
    place: Place,
    values: Vec<Value>,
}

impl Emitter<'_, '_> {
    pub(super) fn stages_in_registers(&mut self, windows: usize) {
        let stages = &self.tile.stages;
        let mut held = self.butterflies_of_thread(&stages[0]);
        for Held { place, values, .. } in &mut held {
            *values = self.load_butterfly(&stages[0], place);
        }
        for (position, pair) in stages.windows(2).enumerate() {
            self.code.comment(self.tile.describe_stage(&pair[0]));
            for Held { place, values, .. } in &mut held {
                *values = self.compute(&pair[0], place, std::mem::take(values));
            }
            if position > 0 {
                self.code.push(Statement::Barrier(Scope::Group));
            }
            held = self.exchange(&pair[0], &held, &pair[1], windows);
        }
        let last = &stages[stages.len() - 1];
        self.code.comment(self.tile.describe_stage(last));
        for Held { exists, place, values } in held {
            let is_wanted = exists.and(&self.line_exists(&place));
            self.code.open_if(&is_wanted);
            let values = self.compute(last, &place, values);
            self.store_butterfly(last, &place, values);
            self.code.close();
        }
    }

    /// All of a thread's butterflies in one stage, with no values yet.
    fn butterflies_of_thread(&mut self, stage: &Stage) -> Vec<Held> {
        let (count, threads) = (self.tile.butterflies(stage), self.tile.threads);
        let thread = self.fresh_thread();
        let held = |first: usize| {
            let number = thread.clone() + first as i64;
            let (exists, number) =
                (self.code.below(&number, count), self.code.clamp(&number, count));
            Held { exists, place: self.place(stage, &number), values: Vec::new() }
        };
        (0..count).step_by(threads).map(held).collect()
    }

    /// Passes what the threads hold after stage `from` to those that need it in stage `to`.
    fn exchange(&mut self, from: &Stage, sent: &[Held], to: &Stage, windows: usize) -> Vec<Held> {
        let mut received = self.butterflies_of_thread(to);
        let size = self.tile.digit(to).map_or(1, |digit| digit.size);
        let mut parts = [(); 2].map(|()| vec![None; received.len() * size]);
        for (part, take) in [Expr::re, Expr::im].into_iter().enumerate() {
            for window in 0..windows {
                if part + window > 0 {
                    self.code.push(Statement::Barrier(Scope::Group));
                }
                for Held { exists, place, values } in sent {
                    for (j, value) in values.iter().enumerate() {
                        let (inside, address) = self.in_window(from, place, j, window);
                        self.code.store(address, take(&value.expr), &exists.and(&inside));
                    }
                }
                self.code.push(Statement::Barrier(Scope::Group));
                for (Held { place, .. }, numbers) in
                    received.iter().zip(parts[part].chunks_mut(size))
                {
                    self.receive(to, place, window, numbers);
                }
            }
        }
        let [re, im] = parts.map(|part| part.into_iter().map(|x| x.expect("a window holds it")));
        let mut values = re.zip(im).map(|(re, im)| Value::complex(Expr::pair(re, im)));
        received.iter_mut().for_each(|held| held.values = values.by_ref().take(size).collect());
        received
    }

    /// Reads those of a butterfly's `numbers` that lie in one window.
    fn receive(
        &mut self,
        stage: &Stage,
        place: &Place,
        window: usize,
        numbers: &mut [Option<Expr>],
    ) {
        for (j, number) in numbers.iter_mut().enumerate() {
            let (inside, address) = self.in_window(stage, place, j, window);
            if inside != Expr::FALSE {
                let loaded = self.code.load("r", Type::Real, address, &inside);
                *number = Some(match number.take() {
                    Some(earlier) => self.code.bind("r", inside.select(loaded, earlier)).into(),
                    None => loaded.into(),
                });
            }
        }
    }

    /// Whether element `j` of a butterfly lies in a window, and where in shared memory.
    fn in_window(
        &mut self,
        stage: &Stage,
        place: &Place,
        j: usize,
        window: usize,
    ) -> (Expr, Address) {
        let len = self.tile.window_len();
        let stride = self.tile.digit(stage).map_or(0, |digit| digit.stride);
        let position: Index = place.shared.clone() + (j * stride) as i64 + -((window * len) as i64);
        let inside = self.code.below(&position, len).and(&!self.code.below(&position, 0));
        let array = Array::Shared(self.kernel.shared("window", Type::Real, len));
        (inside, array.at(self.code.expr(&position)))
    }
}
