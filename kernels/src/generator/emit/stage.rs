//! One stage of a tile: each thread reads a few butterflies, computes them and writes them back.

use super::code::{Known, Value};
use super::ends::Elements;
use super::hermitian::Mirror;
use super::index::{Condition, Index};
use super::memory::Array;
use super::{Emitter, butterfly};
use crate::generator::pass::Flow;
use crate::generator::tile::{Deal, Digit, LINES, Operation, Role, Side, Stage};

/// One butterfly's place in the tile.
pub(super) struct Place {
    /// The value of each digit; zero for the one that the butterfly runs along.
    pub digits: Vec<Index>,
    /// The position of its first element in shared memory.
    pub shared: Index,
}

impl Emitter<'_> {
    pub(super) fn stage(&mut self, stage: &Stage, thread: Index) {
        let tile = self.tile;
        let deal @ Deal { count, width, together, .. } = tile.deal(stage);
        let mut first = thread;
        if tile.is_remote(stage) {
            first = first + &(&self.rank * tile.threads as i64);
        }
        let takes_part = self.code.below(&first, width);
        self.code.open_if(&takes_part);
        first = self.code.assume_below(&first, width);
        match deal.rounds() {
            1 => self.code.open_if(&Condition::ALWAYS),
            rounds => first = first + &(&self.code.open_loop(rounds) * (width * together) as i64),
        }
        let mut live = self.code.below(&first, count);
        if stage.reads_source && stage.writes_sink {
            // With no barrier between its loads and stores, a thread may read only its own line.
            let place = self.place(stage, &first);
            live = live.and(&self.line_exists(&place));
        }
        self.code.open_if(&live);

        let mut butterflies = Vec::new();
        for number in (0..together).map(|j| first.clone() + (j * width) as i64) {
            let (live, number) = if butterflies.is_empty() && deal.padded_line.is_none() {
                (Condition::ALWAYS, number)
            } else {
                self.existing(&deal, &number)
            };
            let place = self.place(stage, &number);
            let values = self.read(stage, &place);
            butterflies.push((live, place, values));
        }
        for (mut live, place, mut values) in butterflies {
            if stage.writes_sink {
                live = live.and(&self.line_exists(&place));
            }
            self.code.open_if(&live);
            if stage.reads_source {
                let elements = self.source_elements(stage, &place);
                self.prepare_source(&elements, &mut values);
            }
            let values = self.compute(stage, &place, values);
            self.write(stage, &place, values);
            self.code.close();
        }
        (0..3).for_each(|_| self.code.close());
    }

    /// Whether a number stands for a butterfly; and that butterfly, or one near it.
    fn existing(&mut self, deal: &Deal, number: &Index) -> (Condition, Index) {
        let Some((line, padded)) = deal.padded_line else {
            return (self.code.below(number, deal.count), self.clamp(number, deal.count));
        };
        let (row, column) = self.code.divide(number, padded);
        let lines = self.tile.lines();
        let exists = self.code.below(&row, lines).and(&self.code.below(&column, line));
        (exists, &self.clamp(&row, lines) * line as i64 + &self.clamp(&column, line))
    }

    fn place(&mut self, stage: &Stage, number: &Index) -> Place {
        let tile = self.tile;
        let sizes: Vec<_> = stage.order.iter().map(|&digit| tile.local_size(digit)).collect();
        let mut place =
            Place { digits: vec![Index::default(); tile.digits.len()], shared: Index::default() };
        for (&id, mut value) in stage.order.iter().zip(self.code.digits(number, &sizes)) {
            let digit = &tile.digits[id];
            let position = match digit.role {
                Role::Prime => self.rader_place(digit.radix, &value),
                _ => &value * digit.stride as i64,
            };
            place.shared = place.shared + &position;
            if tile.spread == Some(id) {
                value = value + &(&self.rank * tile.local_size(id) as i64);
            }
            place.digits[id] = value;
        }
        place
    }

    /// The sum of the chosen digits, each with its weight on one side of the transform.
    pub(super) fn partial_index(
        &self,
        place: &Place,
        side: Side,
        chosen: impl Fn(&Digit) -> bool,
    ) -> Index {
        let digits = self.tile.digits.iter().zip(&place.digits).filter(|pair| chosen(pair.0));
        digits.fold(Index::default(), |sum, (d, value)| sum + &(value * d.weight(side) as i64))
    }

    fn line(&self, place: &Place) -> Index {
        self.first_line.clone() + &place.digits[LINES]
    }

    /// Whether the last group's line is still part of the pass.
    fn line_exists(&mut self, place: &Place) -> Condition {
        if self.tiles_are_full {
            return Condition::ALWAYS;
        }
        let line = self.line(place);
        Condition::Text(format!("({} < lines)", self.code.text(&line)))
    }

    /// A butterfly's elements on one side. A line past the last is read as the last, with no branch.
    fn elements(&mut self, stage: &Stage, place: &Place, side: Side, reading: bool) -> Elements {
        let (pass, tile) = (self.pass, self.tile);
        let mut line = self.line(place);
        if reading && !self.tiles_are_full {
            let text = self.code.text(&line);
            let clamped = format!("{text} < lines ? {text} : lines - 1");
            line = self.code.define(&clamped, 0, line.bounds().1);
        }
        let mut sizes: Vec<_> = pass.loops.iter().map(|&dim| pass.lens[dim]).collect();
        if let Some(slowest) = sizes.last_mut().filter(|_| pass.open) {
            *slowest = line.count();
        }
        let mut first = vec![Index::default(); pass.lens.len()];
        for (&dim, index) in pass.loops.iter().zip(self.code.digits(&line, &sizes)) {
            first[dim] = index;
        }
        for &dim in &pass.axes {
            first[dim] = self.partial_index(place, side, |digit| digit.is_of(dim));
        }
        match stage.digit.map(|id| &tile.digits[id]) {
            Some(digit) => {
                let count = if side == Side::Time { digit.radix } else { digit.size };
                Elements { first, step: (digit.dim, digit.weight(side)), count }
            }
            None => Elements { first, step: (0, 0), count: 1 },
        }
    }

    fn source_elements(&mut self, stage: &Stage, place: &Place) -> Elements {
        self.elements(stage, place, Side::of_source(self.pass.flow), true)
    }

    /// The group that holds element `j` of a butterfly, if it may be another, and its position there.
    fn shared_slot(&mut self, stage: &Stage, place: &Place, j: usize) -> (Option<usize>, String) {
        let (size, stride) = stage
            .digit
            .map_or((1, 0), |id| (self.tile.local_size(id), self.tile.digits[id].stride));
        let position = place.shared.clone() + (j % size * stride) as i64;
        (self.tile.is_remote(stage).then_some(j / size), self.code.text(&position))
    }

    fn read(&mut self, stage: &Stage, place: &Place) -> Vec<Value> {
        if stage.reads_source {
            let elements = self.source_elements(stage, place);
            return self.load_source(&elements);
        }
        let count = stage.digit.map_or(1, |id| self.tile.digits[id].size);
        let read = |j| {
            let element = match self.shared_slot(stage, place, j) {
                (Some(rank), position) => format!("load_remote(tile, {rank}, {position})"),
                (None, position) => format!("tile[{position}]"),
            };
            self.code.value(&element, Known::Nothing)
        };
        (0..count).map(read).collect()
    }

    fn write(&mut self, stage: &Stage, place: &Place, mut values: Vec<Value>) {
        if stage.writes_sink {
            let elements = self.elements(stage, place, Side::of_sink(self.pass.flow), false);
            let mirrors: Vec<_> =
                (0..values.len()).map(|j| self.mirror(stage, place, &elements, j)).collect();
            return self.store_sink(&elements, &mut values, &mirrors);
        }
        for (j, Value { name, .. }) in values.iter().enumerate() {
            let statement = match self.shared_slot(stage, place, j) {
                (Some(rank), position) => {
                    format!("store_remote(tile, {rank}, {position}, {name});")
                }
                (None, position) => format!("tile[{position}] = {name};"),
            };
            self.code.line(statement);
        }
    }

    fn mirror(&mut self, stage: &Stage, place: &Place, elements: &Elements, j: usize) -> Mirror {
        let (pass, tile) = (self.pass, self.tile);
        let halved = tile.digits.iter().position(|digit| digit.role == Role::Halved);
        let (bin, n, dim) = match (halved.filter(|_| pass.flow == Flow::Forward), pass.halved_loop)
        {
            (Some(id), _) => {
                let own = if stage.digit == Some(id) { j as i64 } else { 0 };
                (place.digits[id].clone() + own, tile.digits[id].radix, tile.digits[id].dim)
            }
            (None, Some((dim, n))) => (elements.first[dim].clone(), n, dim),
            (None, None) => return Mirror { implied: Condition::NEVER, crosswise: false },
        };
        let stored = pass.sink.access.coordinates.last();
        Mirror {
            implied: self.is_own_mirror(&bin, n).not(),
            crosswise: stored.is_some_and(|c| c.index.iter().all(|part| part.0 != dim)),
        }
    }

    fn compute(&mut self, stage: &Stage, place: &Place, values: Vec<Value>) -> Vec<Value> {
        let Some(digit) = stage.digit.map(|id| &self.tile.digits[id]) else { return values };
        // Both halves of Rader's correlation are forward transforms.
        let inverse = digit.role != Role::Correlation;
        match stage.operation {
            Operation::Split => self.split(digit, place, values),
            Operation::Join => self.join(digit, place, values, inverse),
            Operation::Product => {
                let mut values = self.split(digit, place, values);
                if let Some(access) = &self.pass.factor {
                    let elements = self.elements(stage, place, Side::Frequency, true);
                    let array = Array { access, name: "factor" };
                    for (j, value) in values.iter_mut().enumerate() {
                        let factor = self.fetch(array, &elements.at(j), &Condition::ALWAYS);
                        *value = self.code.multiply(value, &factor.name, false);
                    }
                } else {
                    self.rader_product(place, digit.frequency_weight, &mut values);
                }
                self.join(digit, place, values, inverse)
            }
        }
    }

    /// Decimation in frequency: a butterfly, then twiddles.
    fn split(&mut self, digit: &Digit, place: &Place, values: Vec<Value>) -> Vec<Value> {
        let mut values = self.butterfly(values, false);
        values.truncate(digit.size);
        self.twiddle_digit(digit, place, &mut values, false);
        values
    }

    /// Decimation in time: twiddles, then a butterfly.
    fn join(
        &mut self,
        digit: &Digit,
        place: &Place,
        mut values: Vec<Value>,
        inverse: bool,
    ) -> Vec<Value> {
        self.twiddle_digit(digit, place, &mut values, inverse);
        if digit.role == Role::Halved {
            // Only the real part is kept, to which a bin and its mirror image give the same.
            for value in &mut values[1..digit.radix.div_ceil(2)] {
                *value = self.code.stretch(value, "2", "2");
            }
            values.resize(digit.radix, Value::zero());
        }
        self.butterfly(values, inverse)
    }

    fn twiddle_digit(&mut self, digit: &Digit, place: &Place, values: &mut [Value], inverse: bool) {
        let column = self.partial_index(place, Side::Time, |other| other.follows(digit));
        let n = digit.radix * digit.time_weight;
        self.twiddle(values, n, (&Index::default(), 1), &column, inverse);
    }

    fn butterfly(&mut self, values: Vec<Value>, inverse: bool) -> Vec<Value> {
        let radix = values.len();
        if radix == 1 {
            return values;
        }
        let inputs: Vec<_> = values.iter().map(|value| value.known).collect();
        let next = self.butterflies.len();
        let function =
            self.butterflies.entry((inputs, inverse)).or_insert_with_key(|(inputs, _)| {
                let name = format!("{}{radix}_{next}", if inverse { "inverse" } else { "forward" });
                self.functions += &butterfly::function(&name, inputs, inverse, self.pass.precision);
                name
            });
        let names: Vec<_> = values.iter().map(|value| value.name.as_str()).collect();
        let array = format!("b{}", self.code.fresh());
        self.code.line(format!("real2 {array}[{radix}] = {{{}}};", names.join(", ")));
        self.code.line(format!("{function}({array});"));
        (0..radix).map(|k| Value { name: format!("{array}[{k}]"), known: Known::Nothing }).collect()
    }
}
