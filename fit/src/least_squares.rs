//! Levenberg and Marquardt's method, with derivatives by finite differences.

/// The change in a parameter that its derivatives are taken over.
const DIFFERENCE: f64 = 1e-3;
/// The damping is divided by this after a step that gains, and multiplied after one that does not.
const DAMPING_STEP: f64 = 4.0;
const TRIES: usize = 8;

/// What is added to the diagonal of the normal equations. More of it makes a shorter, safer step.
pub struct Damping(f64);

impl Default for Damping {
    fn default() -> Self {
        Self(1.0)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Moves `parameters` so that the sum of the squares of `residuals` falls. Returns whether it could.
pub fn step(
    residuals: &dyn Fn(&[f64]) -> Vec<f64>,
    parameters: &mut Vec<f64>,
    damping: &mut Damping,
) -> bool {
    let present = residuals(parameters);
    let derivative = |k: usize| {
        let mut moved = parameters.clone();
        moved[k] += DIFFERENCE;
        residuals(&moved).iter().zip(&present).map(|(a, b)| (a - b) / DIFFERENCE).collect()
    };
    let jacobian: Vec<Vec<_>> = (0..parameters.len()).map(derivative).collect();
    let equation = |row: &Vec<f64>| {
        jacobian.iter().map(|column| dot(row, column)).chain([-dot(row, &present)]).collect()
    };
    let normal: Vec<Vec<_>> = jacobian.iter().map(equation).collect();
    for _ in 0..TRIES {
        let mut damped = normal.clone();
        damped.iter_mut().enumerate().for_each(|(k, row)| row[k] += damping.0);
        let trial: Vec<_> =
            parameters.iter().zip(solve(damped)).map(|(p, change)| p + change).collect();
        let after = residuals(&trial);
        if dot(&after, &after) < dot(&present, &present) {
            (*parameters, damping.0) = (trial, damping.0 / DAMPING_STEP);
            return true;
        }
        damping.0 *= DAMPING_STEP;
    }
    false
}

/// Gauss-Jordan elimination of rows that end in their right-hand sides. The matrix is positive
/// definite, so it needs no pivoting.
fn solve(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    for k in 0..rows.len() {
        let pivot: Vec<_> = rows[k].iter().map(|entry| entry / rows[k][k]).collect();
        for row in &mut rows {
            let factor = row[k];
            row.iter_mut().zip(&pivot).for_each(|(entry, own)| *entry -= factor * own);
        }
        rows[k] = pivot;
    }
    rows.iter().map(|row| row[row.len() - 1]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_a_decay_from_its_samples() {
        let residuals = |p: &[f64]| {
            let residual =
                |t: i32| p[0] * (p[1] * f64::from(t)).exp() - 3.0 * (-0.5 * f64::from(t)).exp();
            (0..6).map(residual).collect()
        };
        let (mut parameters, mut damping) = (vec![1.0, 0.0], Damping::default());
        while step(&residuals, &mut parameters, &mut damping) {}
        assert!((parameters[0] - 3.0).abs() < 1e-6 && (parameters[1] + 0.5).abs() < 1e-6);
    }
}
