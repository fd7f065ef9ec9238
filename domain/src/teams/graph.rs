//! Dependencies between numbered nodes.

/// The nodes of one cycle, each depending on the next, if there is any. `after[n]` is what node `n` depends on.
pub(crate) fn find_cycle(after: &[Vec<usize>]) -> Option<Vec<usize>> {
    let mut acyclic = vec![false; after.len()];
    while let Some(ready) =
        (0..after.len()).find(|&node| !acyclic[node] && after[node].iter().all(|&dependency| acyclic[dependency]))
    {
        acyclic[ready] = true;
    }
    // Each remaining node depends on another remaining node, so following the dependencies must lead to a cycle.
    let mut path = vec![acyclic.iter().position(|is_acyclic| !is_acyclic)?];
    loop {
        let next = *after[*path.last()?].iter().find(|&&dependency| !acyclic[dependency])?;
        match path.iter().position(|&node| node == next) {
            Some(start) => return Some(path.split_off(start)),
            None => path.push(next),
        }
    }
}
