//! Guessing which name was meant, and passing over one in quotes.

/// Comparing two names costs the product of their lengths.
const MAX_LETTERS: usize = 200;

/// The first of the candidates that are nearest to `name`, unless it is too far to be a slip. Case
/// does not count.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = lowercase(name);
    if name.len() > MAX_LETTERS {
        return None;
    }
    let mut best = None;
    let mut too_far = name.len().div_ceil(3) + 1;
    for candidate in candidates {
        let letters = lowercase(candidate);
        // The lengths alone rule out most.
        if letters.len().abs_diff(name.len()) >= too_far {
            continue;
        }
        let slips = distance(&name, &letters);
        if slips < too_far {
            best = Some(candidate);
            too_far = slips;
        }
    }
    best
}

/// The length of the string or character that starts `text`, or of all if it is not closed.
#[cfg(any(feature = "persist", feature = "ssa"))]
pub fn quoted_len(text: &str) -> usize {
    let mut bytes = text.bytes().enumerate();
    let quote = bytes.next().map(|(_, quote)| quote);
    while let Some((at, byte)) = bytes.next() {
        if Some(byte) == quote {
            return at + 1;
        } else if byte == b'\\' {
            bytes.next();
        }
    }
    text.len()
}

fn lowercase(text: &str) -> Vec<char> {
    text.chars().flat_map(char::to_lowercase).collect()
}

/// How many letters must be added, dropped, changed or swapped with a neighbour.
fn distance(a: &[char], b: &[char]) -> usize {
    // `table[i][j]` is the distance between `a[..i]` and `b[..j]`.
    let mut table = vec![vec![0; b.len() + 1]; a.len() + 1];
    for i in 0..=a.len() {
        for j in 0..=b.len() {
            if i == 0 || j == 0 {
                table[i][j] = i + j;
                continue;
            }
            let by_gap = table[i - 1][j].min(table[i][j - 1]) + 1;
            let by_change = table[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]);
            let mut least = by_gap.min(by_change);
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                least = least.min(table[i - 2][j - 2] + 1);
            }
            table[i][j] = least;
        }
    }
    table[a.len()][b.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_slip_counts_once() {
        let from_inline = |text| distance(&lowercase("inline"), &lowercase(text));
        let one_slip = ["inlin", "iinline", "imline", "inlnie", "inliñe"];
        assert_eq!(one_slip.map(from_inline), [1; 5]);
        assert_eq!(["INLINE", "nilien", ""].map(from_inline), [0, 2, 6]);
    }
}
