//! Who is mentioned in a room, and who answers next.

use proptest::prelude::*;
use studio_domain::AgentId;
use studio_domain::chat::room::{Handover, MAX_ROOM_TURNS, Room};
use studio_domain::teams::agent::{AgentCatalog, Persona};

fn room() -> Room {
    let agent = |name: &str| (AgentId::new(name), Persona { name: name.into(), ..Persona::default() });
    Room(AgentCatalog(["Kai", "Kai Two", "Ada", "小明"].map(agent).into()))
}

#[test]
fn a_mention_is_a_whole_name_in_prose() {
    for (text, mentioned) in [
        ("@ada, then @KAI. And @Ada!", "Ada, Kai"),
        ("**@Kai Two** and (@Kai)", "Kai Two, Kai"),
        ("请@小明看看，＠Ada也是", "小明, Ada"),
        ("write to me@kai.org, @kaiser, @kai.md, @ada/notes or @ada_b", ""),
        ("`@Kai` and\n```\n@Ada\n```\n@小明", "小明"),
        ("a stray ` before @Kai", "Kai"),
        ("@Ada and @all", "Ada, Kai, Kai Two, 小明"),
    ] {
        let found: Vec<_> = room().mentioned_in(text, true).iter().map(ToString::to_string).collect();
        assert_eq!(found.join(", "), mentioned, "{text}");
    }
    assert_eq!(room().mentioned_in("@all", false), []);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn everyone_that_the_person_mentions_answers_and_every_chain_ends(
        message in "(@Kai |@Ada |@all |İ@|é ){0,4}",
        replies in prop::collection::vec("(@Kai |@Ada |@小明|@all |`|ẞ@){0,3}", 20),
    ) {
        let room = room();
        let (mut speaker, mut turn) = room.first_turn(&message, None).unwrap();
        let mut speakers = vec![speaker.clone()];
        for reply in replies {
            let Handover::To(next, next_turn) = room.after(&turn, &speaker, &reply) else { break };
            prop_assert_ne!(&next, &speaker);
            speakers.push(next.clone());
            (speaker, turn) = (next, next_turn);
        }
        prop_assert!(speakers.starts_with(&room.mentioned_in(&message, true)));
        prop_assert!(speakers.len() <= MAX_ROOM_TURNS as usize);
    }
}
