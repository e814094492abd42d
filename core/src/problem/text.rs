//! A problem as one short string that a shell takes unquoted. Parsing undoes printing.

use std::fmt;
use std::str::FromStr;

use super::{Dim, Domain, Kind, MAX_RANK, Op, Placement, Pointwise, Problem, Scaling, TrigType};
use crate::{Error, Precision, Result};

const TRANSFORMS: [(&str, Kind); 14] = [
    ("fft", Kind::Forward),
    ("ifft", Kind::Inverse),
    ("rfft", Kind::RealForward),
    ("irfft", Kind::RealInverse),
    ("dct1", Kind::Dct(TrigType::I)),
    ("dct2", Kind::Dct(TrigType::II)),
    ("dct3", Kind::Dct(TrigType::III)),
    ("dct4", Kind::Dct(TrigType::IV)),
    ("dst1", Kind::Dst(TrigType::I)),
    ("dst2", Kind::Dst(TrigType::II)),
    ("dst3", Kind::Dst(TrigType::III)),
    ("dst4", Kind::Dst(TrigType::IV)),
    ("conv", Kind::Convolve),
    ("rconv", Kind::RealConvolve),
];

const OPS: [(&str, Op); 9] = [
    ("fill", Op::Fill),
    ("copy", Op::Copy),
    ("scale", Op::Scale),
    ("conj", Op::Conjugate),
    ("mul", Op::Multiply),
    ("mulconj", Op::MultiplyConjugate),
    ("abs", Op::Magnitude),
    ("power", Op::Power),
    ("sign", Op::Sign),
];

const DOMAINS: [(&str, Domain); 2] = [("r", Domain::Real), ("c", Domain::Complex)];

fn name_of<T: PartialEq>(table: &[(&'static str, T)], value: &T) -> &'static str {
    table.iter().find(|entry| entry.1 == *value).map_or("?", |entry| entry.0)
}

fn named<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

/// A pointwise kind is its operation and the domains of its input, factor and output, as in
/// `mul-crc`, with `-add` if it accumulates. An overlap-add has its domain and its hop: `ola-r160`.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::OverlapAdd { domain, hop } = self {
            return write!(f, "ola-{}{hop}", name_of(&DOMAINS, domain));
        }
        let Self::Pointwise(p) = self else {
            return f.write_str(name_of(&TRANSFORMS, self));
        };
        let domains = [p.input, p.factor, p.output].map(|d| name_of(&DOMAINS, &d)).concat();
        let add = if p.accumulate { "-add" } else { "" };
        write!(f, "{}-{domains}{add}", name_of(&OPS, &p.op))
    }
}

fn parse_kind(text: &str) -> Option<Kind> {
    let Some((op, rest)) = text.split_once('-') else {
        return named(&TRANSFORMS, text);
    };
    if op == "ola" {
        let (domain, hop) = rest.split_at_checked(1)?;
        return Some(Kind::OverlapAdd { domain: named(&DOMAINS, domain)?, hop: hop.parse().ok()? });
    }
    let domains = rest.strip_suffix("-add").unwrap_or(rest);
    let domain = |index| named(&DOMAINS, domains.get(index..=index)?);
    (domains.len() == 3).then_some(Kind::Pointwise(Pointwise {
        op: named(&OPS, op)?,
        input: domain(0)?,
        factor: domain(1)?,
        output: domain(2)?,
        accumulate: domains.len() < rest.len(),
    }))
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.kind, self.precision)?;
        for (dims, are_axes) in [(&self.batch, false), (&self.axes, true)] {
            f.write_str(":")?;
            for (index, dim) in dims.iter().enumerate() {
                let comma = if index > 0 { "," } else { "" };
                write!(f, "{comma}{}/{}/{}", dim.len, dim.input.stride, dim.output.stride)?;
                if dim.factor_stride != 0 {
                    write!(f, "/{}", dim.factor_stride)?;
                }
                let periods = match are_axes {
                    true => self.kind.periods(dim.len, index + 1 == dims.len()),
                    false => (dim.len, dim.len),
                };
                for (tag, side, period) in
                    [('i', dim.input, periods.0), ('o', dim.output, periods.1)]
                {
                    if (side.start, side.extent) != (0, period) {
                        write!(f, "@{tag}{}+{}", side.start, side.extent)?;
                    }
                }
            }
        }
        let flags = [
            ("ortho", self.scaling == Scaling::Ortho),
            ("scaled", self.scaling == Scaling::Full),
            ("inplace", self.placement == Placement::InPlace),
            ("destructive", self.placement == Placement::Destructive),
            ("splitin", self.split_input),
            ("splitout", self.split_output),
            ("windowed", self.windowed),
        ];
        flags.iter().filter(|flag| flag.1).try_for_each(|flag| write!(f, ":{}", flag.0))?;
        // This says enough of a map to tune by. It does not parse.
        let maps = ["before", "after"].into_iter().zip(self.maps()).zip(self.stored_types());
        for ((name, map), (format, domain)) in maps {
            if let Some(map) = map {
                let (domain, steps) = (name_of(&DOMAINS, &domain), map.steps.len());
                write!(f, ":{name}-{domain}-{}-{steps}", format.name())?;
            }
        }
        Ok(())
    }
}

fn parse_dim(text: &str) -> Option<Dim> {
    let mut pieces = text.split('@');
    let mut numbers = pieces.next()?.split('/');
    let len = numbers.next()?.parse().ok()?;
    let mut dim = Dim::new(len, numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?);
    dim.factor_stride = numbers.next().map_or(Ok(0), str::parse).ok()?;
    for range in pieces {
        let (tag, range) = range.split_at_checked(1)?;
        let (start, extent) = range.split_once('+')?;
        let (start, extent) = (start.parse().ok()?, extent.parse().ok()?);
        dim = match tag {
            "i" => dim.with_input_range(start, extent),
            "o" => dim.with_output_range(start, extent),
            _ => return None,
        };
    }
    numbers.next().is_none().then_some(dim)
}

impl FromStr for Problem {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bad = |what: &str, part: &str| {
            Error::Invalid(format!("`{part:.80}` is not {what}, in the problem `{text:.200}`"))
        };
        let dims = |list: &str| -> Result<Vec<Dim>> {
            let parse = |dim| parse_dim(dim).ok_or_else(|| bad("a dimension", dim));
            list.split_terminator(',').take(MAX_RANK + 1).map(parse).collect()
        };
        let mut fields = text.split(':');
        let mut field = || fields.next().ok_or_else(|| bad("KIND:PRECISION:BATCH:AXES", text));
        let (kind, precision, batch, axes) = (field()?, field()?, field()?, field()?);
        let kind = parse_kind(kind).ok_or_else(|| bad("an operation", kind))?;
        let precision = named(&[("f32", Precision::Single), ("f64", Precision::Double)], precision)
            .ok_or_else(|| bad("a precision", precision))?;
        let mut builder = Self::builder(kind, precision).batch(dims(batch)?).axes(dims(axes)?);
        for flag in fields {
            builder = match flag {
                "ortho" => builder.scaling(Scaling::Ortho),
                "scaled" => builder.scaling(Scaling::Full),
                "inplace" => builder.placement(Placement::InPlace),
                "destructive" => builder.placement(Placement::Destructive),
                "splitin" => builder.split_input(true),
                "splitout" => builder.split_output(true),
                "windowed" => builder.windowed(true),
                _ => return Err(bad("a flag", flag)),
            };
        }
        builder.build()
    }
}
