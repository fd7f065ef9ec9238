use studio_domain::chat::title::title_in;

#[test]
fn a_title_is_found_however_the_model_dressed_it() {
    for reply in [
        "High tide",
        "\"High tide.\"",
        "# High tide\n\nMore",
        "**Title:** *High tide*",
        "Here is a title:\n\n“High tide”",
    ] {
        assert_eq!(title_in(reply).as_deref(), Some("High tide"), "{reply}");
    }
    assert_eq!(title_in("标题：《潮汐时间》。").as_deref(), Some("潮汐时间"));
    assert_eq!([title_in(" \n"), title_in(&"word ".repeat(30))], [None, None]);
}
