//! Finds what a type has silently dropped of the text that it was loaded from.
//!
//! The loaded value is saved again, and the items of both texts are counted by their paths. Counts
//! do not depend on the order of a set or on how a number is spelled. Fewer elements mean that some
//! were dropped. A field that is gone is only a suspect, since it may have been given by an alias,
//! or be left out at its default. So it is spoiled: a type that does not notice has not read it.

use std::collections::BTreeMap;

use super::reading::{Item, Reading, Step, path_of};

/// Each trial loads the value again, and time must stay in proportion to the input.
const MAX_TRIALS: usize = 256;

/// `given` is of the text, and `kept` of the value that was loaded from it. `is_read` says whether
/// the type notices that one of the given items is spoiled.
pub fn check_nothing_lost(
    given: &[Item],
    kept: &[Item],
    is_read: &dyn Fn(usize) -> bool,
) -> Result<(), String> {
    let differences = Differences::of(given, kept);
    let mut trials = in_order_of_trial(given, &differences.suspects).take(MAX_TRIALS);
    if let Some(unread) = trials.find(|&item| !is_read(item)) {
        return Err(unknown_field(given, unread));
    }
    differences
        .repeated
        .map_or(Ok(()), |item| Err(dropped_repeat(given, item)))
}

pub fn unknown_field(items: &[Item], item: usize) -> String {
    format!("the type has no field `{}`", path_of(items, item))
}

fn dropped_repeat(items: &[Item], item: usize) -> String {
    let path = path_of(items, item);
    match items[item].step {
        Step::Name(_) => format!("`{path}` is given twice, and the type would drop one"),
        _ if path.is_empty() => "the type would drop a repeated key or element".to_owned(),
        _ => format!("the type would drop a repeated key or element of `{path}`"),
    }
}

/// The items that the same steps lead to.
#[derive(Default)]
struct Path<'a> {
    items: Vec<usize>,
    /// How many items hold those.
    holder_count: usize,
    /// The numbers of the paths that are one step longer.
    next: BTreeMap<&'a Step, usize>,
}

impl Path<'_> {
    /// The items that are not the first in their holder.
    fn repeat_count(&self) -> usize {
        self.items.len() - self.holder_count
    }

    /// The one step from here that `other` lacks.
    fn only_step_missing_in(&self, other: &Path<'_>) -> Option<&Step> {
        let mut steps = self
            .next
            .keys()
            .filter(|&step| !other.next.contains_key(step));
        let first = steps.next()?;
        steps.next().is_none().then_some(first)
    }
}

/// The first is the path of the whole value.
fn paths_of(items: &[Item]) -> Vec<Path<'_>> {
    let mut paths = vec![Path::default()];
    let mut path_of_item = vec![Reading::WHOLE];
    for (number, item) in items.iter().enumerate().skip(1) {
        let unused = paths.len();
        let holder_path = &mut paths[path_of_item[item.holder]];
        let own = *holder_path.next.entry(&item.step).or_insert(unused);
        if own == unused {
            paths.push(Path::default());
        }
        path_of_item.push(own);

        let path = &mut paths[own];
        let last_holder = path.items.last().map(|&last| items[last].holder);
        path.holder_count += usize::from(last_holder != Some(item.holder));
        path.items.push(number);
    }
    paths
}

/// What the given items have more than the kept ones.
#[derive(Default)]
struct Differences {
    /// An item on the first path whose repeats were dropped.
    repeated: Option<usize>,
    /// For each path of which some fields are gone, its untyped items.
    suspects: Vec<Vec<usize>>,
}

impl Differences {
    fn of(given: &[Item], kept: &[Item]) -> Self {
        let given_paths = paths_of(given);
        let kept_paths = paths_of(kept);
        let nowhere = Path::default();
        let mut differences = Differences::default();
        let mut pairs = vec![(&given_paths[0], &kept_paths[0])];
        while let Some((before, after)) = pairs.pop() {
            let renaming = before
                .only_step_missing_in(after)
                .zip(after.only_step_missing_in(before));
            for (&step, &number) in &before.next {
                let longer = &given_paths[number];
                let same = after.next.get(step).map(|&it| &kept_paths[it]);
                let renamed = renaming.map(|(_, new)| &kept_paths[after.next[new]]);
                differences.note(given, step, longer, same.unwrap_or(&nowhere));
                pairs.push((longer, same.or(renamed).unwrap_or(&nowhere)));
            }
        }
        differences
    }

    /// Compares the two sides of a path that ends in `step`.
    fn note(&mut self, given: &[Item], step: &Step, before: &Path<'_>, after: &Path<'_>) {
        let is_name = matches!(step, Step::Name(_));
        // Otherwise a whole list was left out, or the type has turned it into something else.
        let is_comparable = is_name || before.holder_count == after.holder_count;
        if is_comparable && before.repeat_count() > after.repeat_count() {
            self.repeated.get_or_insert(before.items[0]);
        }
        if is_name && before.holder_count > after.holder_count {
            let items = before.items.iter().copied();
            self.suspects
                .push(items.filter(|&item| given[item].is_untyped).collect());
        }
    }
}

/// One suspect of each sort comes first, so that a long list does not use up the trials.
fn in_order_of_trial(given: &[Item], suspects: &[Vec<usize>]) -> impl Iterator<Item = usize> {
    let sorts = sorts_of(given);
    let mut ranked = Vec::new();
    for items in suspects {
        let mut counts = BTreeMap::new();
        for (rank_on_path, &item) in items.iter().enumerate() {
            let rank_in_sort = counts.entry(sorts[given[item].holder]).or_insert(0);
            ranked.push((*rank_in_sort, rank_on_path, item));
            *rank_in_sort += 1;
        }
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, _, item)| item)
}

/// For each item, a number that is likely to tell its variant. It stands for the names of its
/// fields, and for the first of their strings, which a tag is.
fn sorts_of(items: &[Item]) -> Vec<usize> {
    let mut looks = vec![(Vec::new(), None); items.len()];
    for item in items.iter().skip(1) {
        let (steps, first_string) = &mut looks[item.holder];
        steps.push(&item.step);
        *first_string = first_string.or(item.string.as_deref());
    }
    let mut numbers = BTreeMap::new();
    let mut sorts = Vec::new();
    for look in looks {
        let unused = numbers.len();
        sorts.push(*numbers.entry(look).or_insert(unused));
    }
    sorts
}
