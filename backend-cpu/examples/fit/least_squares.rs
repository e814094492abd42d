//! Finds the weights, none of them negative, with the least squared relative error.

/// One candidate: how often it does what each weight is the time of, and how long it took.
pub struct Timed {
    /// Its problem and its label.
    pub name: String,
    pub counts: Vec<f64>,
    pub nanoseconds: f64,
}

/// How much of the error that a problem's candidates have in common is forgiven. Such an error
/// changes no choice.
const FORGIVEN: f64 = 0.7;

/// How strongly a weight is held near its present value, in candidates. It keeps those that few
/// candidates count from following noise.
const INERTIA: f64 = 0.02;

/// The relative error past which a candidate counts for less, as a busy machine makes outliers.
const OUTLIER: f64 = 0.12;

/// The rounds in which the outliers are found again, and the sweeps over the weights in each.
const ROUNDS: usize = 4;
const SWEEPS: usize = 2000;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn least(times: impl Iterator<Item = f64>) -> f64 {
    times.fold(f64::INFINITY, f64::min)
}

/// One equation `dot(terms, weights) = target`, and how much it matters.
struct Equation {
    terms: Vec<f64>,
    target: f64,
    importance: f64,
}

fn equations(candidates: &[Timed]) -> impl Iterator<Item = Equation> {
    let fastest = least(candidates.iter().map(|timed| timed.nanoseconds));
    // A candidate that is far from the fastest only has to be seen to be so.
    let importance = move |timed: &Timed| (fastest / timed.nanoseconds).powi(2);
    let total: f64 = candidates.iter().map(importance).sum();
    let mean = |index: usize| {
        candidates
            .iter()
            .map(|timed| importance(timed) * timed.counts[index] / timed.nanoseconds)
            .sum::<f64>()
            / total
    };
    let means: Vec<_> = (0..candidates[0].counts.len()).map(mean).collect();
    candidates.iter().map(move |timed| Equation {
        terms: timed
            .counts
            .iter()
            .zip(&means)
            .map(|(count, mean)| count / timed.nanoseconds - FORGIVEN * mean)
            .collect(),
        target: 1.0 - FORGIVEN,
        // A problem with many close candidates should not outweigh the others.
        importance: importance(timed) / total.sqrt(),
    })
}

pub fn fit(problems: &[Vec<Timed>], present: &[f64]) -> Vec<f64> {
    /// The nanoseconds below which a weight is held no more tightly than one of this size.
    const SMALL: f64 = 0.1;
    let equations: Vec<_> = problems.iter().flat_map(|candidates| equations(candidates)).collect();
    let mut weights = present.to_vec();
    for _ in 0..ROUNDS {
        let (mut matrix, mut right) =
            (vec![vec![0.0; present.len()]; present.len()], vec![0.0; present.len()]);
        for Equation { terms, target, importance } in &equations {
            let importance =
                importance * (OUTLIER / (dot(terms, &weights) - target).abs()).min(1.0);
            for (row, &term) in terms.iter().enumerate().filter(|term| *term.1 != 0.0) {
                matrix[row]
                    .iter_mut()
                    .zip(terms)
                    .for_each(|(entry, other)| *entry += importance * term * other);
                right[row] += importance * term * target;
            }
        }
        for (row, &weight) in present.iter().enumerate() {
            let hold = INERTIA / weight.max(SMALL).powi(2);
            matrix[row][row] += hold;
            right[row] += hold * weight;
        }
        // Gauss-Seidel on the normal equations, kept from going below zero.
        for row in (0..present.len()).cycle().take(SWEEPS * present.len()) {
            weights[row] = (weights[row]
                + (right[row] - dot(&matrix[row], &weights)) / matrix[row][row])
                .max(0.0);
        }
    }
    weights
}

/// Prints how much slower the candidates that some weights choose are than the fastest, and the
/// `shown` worst choices.
pub fn judge(problems: &[Vec<Timed>], weights: &[f64], shown: usize) {
    let choice = |candidates| {
        let least_by = |time: &dyn Fn(&Timed) -> f64| {
            <[Timed]>::iter(candidates).min_by(|a, b| time(a).total_cmp(&time(b)))
        };
        let (chosen, fastest) = (
            least_by(&|timed| dot(&timed.counts, weights))?,
            least_by(&|timed| timed.nanoseconds)?,
        );
        Some((chosen.nanoseconds / fastest.nanoseconds, chosen, fastest))
    };
    let mut choices: Vec<_> = problems.iter().map(Vec::as_slice).filter_map(choice).collect();
    choices.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mean =
        (choices.iter().map(|choice| choice.0.ln()).sum::<f64>() / choices.len() as f64).exp();
    let rare = choices.get(choices.len() / 20).map_or(1.0, |choice| choice.0);
    println!(
        "their choice takes {mean:.3} of the fastest's time by mean, and {rare:.2} one time in 20"
    );
    for (ratio, chosen, fastest) in choices.iter().take(shown) {
        println!("{ratio:.2}  {}\n      {}", chosen.name, fastest.name);
    }
}
