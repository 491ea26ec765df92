//! The cycle search against a transitive closure.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

const NODES: usize = 12;

fn closure(edges: &[(usize, usize)]) -> [[bool; NODES]; NODES] {
    let mut leads = [[false; NODES]; NODES];
    edges.iter().for_each(|&(from, to)| leads[from][to] = true);
    for via in 0..NODES {
        for (from, to) in (0..NODES * NODES).map(|pair| (pair / NODES, pair % NODES)) {
            leads[from][to] |= leads[from][via] && leads[via][to];
        }
    }
    leads
}

fn handles_in(line: &str) -> impl Iterator<Item = tn_ref> {
    line.split(' ').filter_map(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok())
}

proptest! {
    #![proptest_config(support::seeded(2000))]

    #[test]
    fn each_unreachable_group_is_reported_once_as_a_real_path(
        edges in vec((0..NODES, 0..NODES), 0..2 * NODES),
        roots in vec(0..NODES, 0..3),
    ) {
        let _turn = take_turn(c"0");
        let arrays = linked_arrays(NODES, edges.clone());
        (0..NODES).filter(|node| !roots.contains(node)).for_each(|node| _ = tn_release(arrays[node]));
        let (found, text) = run(tn_report_cycles);
        dismantle(&arrays);
        BTreeSet::from_iter(&roots).into_iter().for_each(|&root| _ = tn_release(arrays[root]));

        let leads = closure(&edges);
        let group_of = |node: usize| (0..NODES).find(|&other| leads[node][other] && leads[other][node]);
        let is_lost = |node: &usize| !roots.iter().any(|&root| leads[root][*node]);
        let mut expected: BTreeSet<_> = (0..NODES).filter(is_lost).filter_map(group_of).collect();
        prop_assert_eq!(found, expected.len());
        for line in text.lines().skip(1) {
            let node_of = |handle| arrays.iter().position(|&array| array == handle).unwrap();
            let path: Vec<_> = handles_in(line).map(node_of).collect();
            prop_assert!(path.len() > 1 && path.first() == path.last());
            prop_assert!(path.windows(2).all(|step| edges.contains(&(step[0], step[1]))));
            prop_assert!(expected.remove(&group_of(path[0]).unwrap()));
        }
        prop_assert!(expected.is_empty() && errors() == 0);
    }
}
