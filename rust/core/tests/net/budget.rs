//! What one peer may cost.

use smooth_core::net::Budget;

#[test]
fn a_peer_that_keeps_asking_gets_a_few_states_and_the_last_one_too() {
    for (is_for_all, requests) in [(true, 1), (false, 5000)] {
        let (mut budget, mut states, mut last) = (Budget::default(), 0.0, 0.0);
        for now in (0..780).map(|tick| f64::from(tick) / 60.0) {
            let asks = if now < 10.0 { requests } else { 0 };
            let answers =
                (0..asks).filter(|_| budget.admits_request(is_for_all, 5000, now)).count();
            states += answers as f64 / f64::from(requests);
            if budget.take_owed_state(now) {
                (states, last) = (states + 1.0, now);
            }
        }
        assert!((7.0..=8.0).contains(&states.round()) && last >= 9.9, "{states} until {last}");
    }
}

#[test]
fn a_client_may_ask_for_all_and_for_each_as_its_level_loads() {
    let mut budget = Budget::default();
    assert!(budget.admits_request(true, 50_000, 0.0));
    assert!((0..50_000).all(|_| budget.admits_request(false, 50_000, 0.1)));
}

#[test]
fn what_was_skipped_is_asked_for_once_the_flood_is_over() {
    let mut budget = Budget::default();
    let read = (0..100).filter(|_| budget.admits_packet(1_000_000, 0.0)).count();
    assert_eq!(read, 32);
    assert_eq!([0.5, 1.0, 9.0].map(|now| budget.take_skipped(now)), [false, true, false]);
}
