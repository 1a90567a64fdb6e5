//! Ridge regression: least squares that stays near the terms' priors where the samples say little.

use super::terms::Term;

/// How far a sample is expected to lie from any fit, as a share of its size.
const NOISE: f64 = 0.02;

/// A correction to each term's guess.
#[derive(Clone)]
pub(super) struct Fit(Vec<f64>);

impl Fit {
    /// Minimises the samples' relative errors in units of [`NOISE`], plus the corrections in units
    /// of their sigmas, all squared. Each sample is its terms and its measured count.
    pub fn new(samples: &[(Vec<Term>, f64)]) -> Self {
        let size = samples.first().map_or(0, |(terms, _)| terms.len());
        // The normal equations, with the right-hand side as a last column.
        let mut rows: Vec<Vec<f64>> =
            (0..size).map(|i| (0..=size).map(|j| f64::from(u8::from(i == j))).collect()).collect();
        for (terms, measured) in samples {
            let missed = measured - terms.iter().map(|term| term.amount * term.prior).sum::<f64>();
            let scaled = terms.iter().map(|term| term.amount * term.sigma).chain([missed]);
            let scaled: Vec<_> = scaled.map(|value| value / (NOISE * measured.max(1.0))).collect();
            for (row, factor) in rows.iter_mut().zip(&scaled) {
                row.iter_mut().zip(&scaled).for_each(|(cell, value)| *cell += factor * value);
            }
        }
        // The matrix is positive definite, so elimination needs no pivoting.
        for i in 0..size {
            let pivot: Vec<_> = rows[i].iter().map(|cell| cell / rows[i][i]).collect();
            for row in &mut rows {
                let factor = row[i];
                row.iter_mut().zip(&pivot).for_each(|(cell, value)| *cell -= factor * value);
            }
            rows[i] = pivot;
        }
        Self(rows.iter().map(|row| row[size]).collect())
    }

    pub fn predict(&self, terms: &[Term]) -> f64 {
        // With no samples there are no corrections, and the priors stand.
        let corrections = self.0.iter().chain(std::iter::repeat(&0.0));
        terms.iter().zip(corrections).map(|(term, more)| term.amount * (term.prior + more * term.sigma)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_overrule_the_priors_that_they_bear_on_and_leave_the_others() {
        let terms =
            |amounts: [f64; 3]| amounts.map(|amount| Term { amount, prior: 1.0, sigma: 10.0 }).to_vec();
        let samples =
            [[1.0, 5.0], [4.0, 1.0], [2.0, 2.0]].map(|[a, b]| (terms([a, b, 0.0]), 3.0 * a + 0.5 * b));
        let fit = Fit::new(&samples);
        assert!((fit.predict(&terms([10.0, 100.0, 0.0])) - 80.0).abs() < 0.1);
        assert_eq!(fit.predict(&terms([0.0, 0.0, 7.0])), 7.0);
        assert_eq!(Fit::new(&[]).predict(&terms([1.0, 2.0, 3.0])), 6.0);
    }
}
