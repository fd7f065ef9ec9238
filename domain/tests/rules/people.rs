use proptest::prelude::*;
use studio_domain::UserId;
use studio_domain::access::groups::GroupRoles;
use studio_domain::access::member_limits::mode_for_member;
use studio_domain::access::role::Role;
use studio_domain::approvals::approver::Approver;
use studio_domain::gate::mode::Mode;

use crate::seeded;

fn role() -> impl Strategy<Value = Role> {
    prop::sample::select(vec![Role::Viewer, Role::Member, Role::Admin, Role::Owner])
}

fn approver() -> impl Strategy<Value = Approver> {
    (prop::option::of(role()), any::<bool>())
        .prop_map(|(required_role, second_person)| Approver { required_role, second_person })
}

fn mode() -> impl Strategy<Value = Option<Mode>> {
    prop::option::of(prop::sample::select(Mode::ALL.to_vec()))
}

#[test]
fn no_group_makes_an_owner_and_a_list_without_groups_is_refused() {
    for list in ["", " , ", "ops=owner", "ops", "=admin"] {
        assert!(list.parse::<GroupRoles>().is_err(), "{list}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn groups_give_the_highest_of_their_roles_however_the_list_is_spaced(
        pairs in prop::collection::vec(("[a-c](=[a-c])?", role().prop_map(|role| role.min(Role::Admin))), 1..6),
        groups in prop::collection::vec("[a-c]", 0..3),
        space in " {0,2}",
    ) {
        let item = |(group, role): &(String, Role)| format!("{space}{group}{space}={space}{},", role.as_str().to_uppercase());
        let roles: GroupRoles = pairs.iter().map(item).collect::<String>().parse().unwrap();
        let given = pairs.iter().filter(|(group, _)| groups.contains(group)).map(|(_, role)| *role);
        prop_assert_eq!(roles.role_for(&groups), given.max());
    }

    #[test]
    fn under_two_rules_only_someone_whom_both_admit_can_approve(one in approver(), other in approver(), role in role(), is_own: bool) {
        let (person, requester) = (UserId::new("a"), UserId::new(if is_own { "a" } else { "b" }));
        let admits = |approver: Approver| approver.check(&person, role, &requester).is_ok();
        prop_assert_eq!(admits(one.and(other)), admits(one) && admits(other));
    }

    #[test]
    fn a_members_mode_is_never_full_or_looser_than_anything_asks(chosen in mode(), of_work in mode(), of_project in mode()) {
        let mode = mode_for_member(chosen, of_work, of_project);
        prop_assert!(mode != Mode::Full && [chosen, of_work, of_project].into_iter().flatten().all(|asked| mode <= asked));
    }
}
