//! Overlapping two stages of work, with no threads other than rayon's.

/// Hands each item to `take` on this thread, while rayon's threads make the next. At most two items exist at once, and
/// the first error of either side ends both.
///
/// A channel could not do this. The caller may be its pool's only thread, and would then wait for ever.
pub(crate) fn one_ahead<T: Send, E: Send>(
    mut items: impl Iterator<Item = Result<T, E>> + Send,
    mut take: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let mut next = items.next();
    while let Some(item) = next.take().transpose()? {
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = items.next());
            take(item)
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use rayon::ThreadPoolBuilder;

    use super::*;

    #[test]
    fn an_error_stops_the_items_one_later_also_on_a_pool_of_one_thread() {
        let (mut made, mut taken) = (0, Vec::new());
        let result = ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
            one_ahead((0..10).inspect(|_| made += 1).map(Ok), |item| {
                taken.push(item);
                if item == 3 { Err("full") } else { Ok(()) }
            })
        });
        assert_eq!((result, made, taken), (Err("full"), 5, vec![0, 1, 2, 3]));
    }

    #[test]
    fn the_next_item_is_made_while_one_is_taken() {
        let (sender, made) = crossbeam_channel::unbounded();
        let items = (0..3).inspect(|&item| sender.send(item).unwrap()).map(Ok);
        let mut seen = Vec::new();
        let wait_for_next = |item: usize| {
            while seen.len() < (item + 2).min(3) {
                seen.push(made.recv_timeout(Duration::from_secs(60))?);
            }
            Ok::<_, crossbeam_channel::RecvTimeoutError>(())
        };
        assert_eq!(one_ahead(items, wait_for_next), Ok(()));
        assert_eq!(seen, [0, 1, 2]);
    }
}
