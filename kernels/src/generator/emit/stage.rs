//! One stage of a tile: each thread reads a few butterflies, computes them and writes them back.

use super::code::below_count;
use super::index::Index;
use super::memory::Operand;
use super::value::Value;
use super::{Emitter, Place};
use crate::generator::pass::Side;
use crate::generator::tile::{Digit, Operation, Role, Stage, ThreadMapping};
use crate::tree::{Address, Array, Expr, Type};

impl Emitter<'_, '_> {
    /// A stage whose butterflies go back to where they lay in shared memory.
    pub(super) fn stage_in_place(&mut self, stage: &Stage) {
        let tile = self.tile;
        let mapping @ ThreadMapping { count, width, together, .. } = tile.thread_mapping(stage);
        let mut first = self.fresh_thread();
        if tile.spans_cluster(stage) {
            first = first + &(&self.rank * tile.threads as i64);
        }
        let takes_part = self.code.below(&first, width);
        self.code.open_if(&takes_part);
        first = self.code.assume_below(&first, width);
        let rounds = mapping.rounds();
        if rounds > 1 {
            let round = below_count(self.code.open_loop("round", rounds.into()), rounds);
            first = first + &(&round * (width * together) as i64);
        }
        let mut has_work = self.code.below(&first, count);
        if stage.loads && stage.stores {
            // With no barrier between its loads and stores, a thread may read only its own line.
            let place = self.place(stage, &first);
            has_work = has_work.and(&self.line_exists(&place));
        }
        self.code.open_if(&has_work);
        self.round(stage, &mapping, &first);
        self.code.close();
        if rounds > 1 {
            self.code.close();
        }
        self.code.close();
    }

    /// Reads all of a round's butterflies, so that their loads overlap, and then finishes each.
    fn round(&mut self, stage: &Stage, mapping: &ThreadMapping, first: &Index) {
        let mut butterflies = Vec::new();
        for j in 0..mapping.together {
            let number = first.clone() + (j * mapping.width) as i64;
            let (exists, number) = match mapping.padded_line {
                None if j == 0 => (Expr::TRUE, number),
                _ => self.existing(mapping, &number),
            };
            let place = self.place(stage, &number);
            let values = match stage.loads {
                true => self.load_butterfly(stage, &place),
                false => self.read_shared(stage, &place),
            };
            butterflies.push((exists, place, values));
        }
        for (mut exists, place, values) in butterflies {
            if stage.stores {
                exists = exists.and(&self.line_exists(&place));
            }
            self.code.open_if(&exists);
            let values = self.compute(stage, &place, values);
            match stage.stores {
                true => self.store_butterfly(stage, &place, values),
                false => self.write_shared(stage, &place, values),
            }
            self.code.close();
        }
    }

    /// Whether a number stands for a butterfly; and that butterfly, or one near it.
    fn existing(&mut self, mapping: &ThreadMapping, number: &Index) -> (Expr, Index) {
        let code = &mut self.code;
        let Some((line, padded)) = mapping.padded_line else {
            return (code.below(number, mapping.count), code.clamp(number, mapping.count));
        };
        let (row, column) = code.divide(number, padded);
        let lines = self.tile.lines();
        let exists = code.below(&row, lines).and(&code.below(&column, line));
        (exists, &code.clamp(&row, lines) * line as i64 + &code.clamp(&column, line))
    }

    /// The place of the tile among the kernel's shared arrays.
    pub(super) fn tile_array(&mut self) -> usize {
        self.kernel.shared("tile", Type::Complex, self.tile.shared_elements)
    }

    /// Where element `j` of a butterfly lies: in this group, or in any of its cluster.
    fn shared_address(&mut self, stage: &Stage, place: &Place, j: usize) -> Address {
        let tile = self.tile;
        let (size, stride) =
            stage.digit.map_or((1, 0), |id| (tile.local_size(id), tile.digits[id].stride));
        let shared = self.tile_array();
        let array = match tile.spans_cluster(stage) {
            true => Array::Cluster { shared, rank: j / size },
            false => Array::Shared(shared),
        };
        array.at(self.code.expr(&(place.shared.clone() + (j % size * stride) as i64)))
    }

    fn read_shared(&mut self, stage: &Stage, place: &Place) -> Vec<Value> {
        let count = self.tile.digit(stage).map_or(1, |digit| digit.size);
        let read = |j| {
            let address = self.shared_address(stage, place, j);
            Value::complex(self.code.load("v", Type::Complex, address, &Expr::TRUE))
        };
        (0..count).map(read).collect()
    }

    fn write_shared(&mut self, stage: &Stage, place: &Place, values: Vec<Value>) {
        for (j, value) in values.into_iter().enumerate() {
            let address = self.shared_address(stage, place, j);
            self.code.store(address, value.expr, &Expr::TRUE);
        }
    }

    /// All that happens to a butterfly between its reads and its writes.
    pub(super) fn compute(
        &mut self,
        stage: &Stage,
        place: &Place,
        mut values: Vec<Value>,
    ) -> Vec<Value> {
        if stage.loads {
            self.finish_load(stage, place, &mut values);
        }
        let Some(digit) = self.tile.digit(stage) else {
            if stage.operation.reads_filter() {
                self.filter_product(stage, place, &mut values);
            }
            return values;
        };
        if stage.operation != Operation::DecimateInTime {
            values = self.decimate_in_frequency(digit, place, values);
        }
        match stage.operation {
            Operation::DecimateInFrequency => return values,
            Operation::DecimateInTime => {}
            Operation::Convolve => self.filter_product(stage, place, &mut values),
            Operation::Correlate { inverse } => {
                self.rader_product(digit, place, &mut values, inverse)
            }
        }
        self.decimate_in_time(digit, place, values)
    }

    fn filter_product(&mut self, stage: &Stage, place: &Place, values: &mut [Value]) {
        let layout = self.pass.filter.as_ref().expect("a pass that convolves has a filter");
        let elements = self.elements_to_load(stage, place, Side::Frequency);
        for (j, value) in values.iter_mut().enumerate() {
            let bin = self.fetch(Operand::source("filter", layout), &elements.at(j), &Expr::TRUE);
            *value = self.code.multiply(value, &bin.expr, false);
        }
    }

    /// A forward butterfly, then twiddles.
    fn decimate_in_frequency(
        &mut self,
        digit: &Digit,
        place: &Place,
        values: Vec<Value>,
    ) -> Vec<Value> {
        let mut values = self.butterfly(values, false);
        values.truncate(digit.size);
        self.twiddle_digit(digit, place, &mut values, false);
        values
    }

    /// Twiddles, then an inverse butterfly; but both halves of Rader's correlation run forward.
    fn decimate_in_time(
        &mut self,
        digit: &Digit,
        place: &Place,
        mut values: Vec<Value>,
    ) -> Vec<Value> {
        let inverse = digit.role != Role::Correlation;
        self.twiddle_digit(digit, place, &mut values, inverse);
        if digit.role == Role::Halved {
            // Only the real part is kept, to which a bin and its mirror image give the same.
            for value in &mut values[1..digit.radix.div_ceil(2)] {
                *value = self.code.scale(value, 2.0, 2.0);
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
        if values.len() == 1 {
            return values;
        }
        let (inputs, arguments) = values.into_iter().map(|value| (value.known, value.expr)).unzip();
        let function = self.kernel.butterfly(inputs, inverse);
        let results = self.kernel.call(&mut self.code, function, arguments);
        results.into_iter().map(Value::complex).collect()
    }
}
