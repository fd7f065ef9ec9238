//! Dependencies between numbered nodes.

/// The nodes of one cycle, each depending on the next, if there is any. `after[n]` is what node `n` depends on.
pub(crate) fn cycle(after: &[Vec<usize>]) -> Option<Vec<usize>> {
    let mut sound = vec![false; after.len()];
    while let Some(free) = (0..after.len()).find(|&node| !sound[node] && after[node].iter().all(|&on| sound[on])) {
        sound[free] = true;
    }
    // Each node that is left depends on another that is left, so following them must come round.
    let mut path = vec![sound.iter().position(|is_sound| !is_sound)?];
    loop {
        let next = *after[*path.last()?].iter().find(|&&on| !sound[on])?;
        match path.iter().position(|&node| node == next) {
            Some(start) => return Some(path.split_off(start)),
            None => path.push(next),
        }
    }
}
