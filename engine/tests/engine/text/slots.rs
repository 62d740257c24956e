use lazaretto::text::slots::{Slot, SlotDefinition, Slots};

#[test]
fn plain_statements_set_slots() {
    for (text, key, value) in [
        ("My nickname is Kit", "nickname", "Kit"),
        ("Please call me Kit.", "nickname", "Kit"),
        ("Actually, my name is Ada Lovelace.", "name", "Ada Lovelace"),
        ("The user's time zone is Europe/Paris", "timezone", "Europe/Paris"),
        ("My new email address is kit@example.com.", "email", "kit@example.com"),
        ("My birthday is on March 5, 1990", "birthday", "March 5, 1990"),
        ("The project code is PX-7", "project_code", "PX-7"),
        ("I live in Lyon", "city", "Lyon"),
        ("I live in New York.", "city", "New York"),
        ("I work at Acme Corp", "employer", "Acme Corp"),
        ("My favorite color is dark green", "favourite_colour", "dark green"),
        ("editor: helix", "editor", "helix"),
        ("我的昵称是小王", "nickname", "小王"),
        ("我的暱稱是小張。", "nickname", "小張"),
        ("以后叫我小王吧", "nickname", "小王"),
        ("我叫李雷", "name", "李雷"),
        ("项目代号：青鸟", "project_code", "青鸟"),
        ("我在阿里巴巴工作", "employer", "阿里巴巴"),
        ("我住在太原", "city", "太原"),
        ("我最喜欢的颜色是蓝色", "favourite_colour", "蓝色"),
    ] {
        assert_eq!(
            Slots::default().extract(text),
            Some(Slot { key: key.into(), value: value.into() }),
            "{text}"
        );
    }
}

#[test]
fn nothing_else_sets_a_slot() {
    let texts = [
        "Is my nickname Kit?",
        "My nickname is Kit?",
        "My nickname is not Kit",
        "My nickname was Kit",
        "If my name is Kit, say so",
        "My sister's name is Ada",
        "The name is Bond",
        "She said \"my name is Ada\"",
        "\"My name is Ada\"",
        "My name is Ada and I like tea",
        "My name is Ada. I like tea.",
        "My name is hard to spell",
        "My phone is broken",
        "My editor is crashing",
        "My job is stressful",
        "My company is hiring engineers",
        "Call me tomorrow",
        "Call me Monday",
        "Call me when you land",
        "I live in fear",
        "I work at night",
        "我的昵称是什么",
        "我的昵称不是小王",
        "我以前的昵称是小王",
        "我妹妹的名字是小红",
        "我叫了外卖",
        "叫我起床",
        "我叫车",
        "我在周末工作",
        "我住在朋友家",
        "The project code is ugly",
        "My name's sake is lost",
        "我在努力工作",
        "我在杭州工作。",
        "我在北京上班",
        "我在咖啡馆工作",
        "我住在三楼",
        "我住在浙江",
        "我叫救护车",
        "我的名字是两个字",
        "I live in Portugal.",
        "I live in New Zealand",
        "I work at Building 7.",
        "My favorite food is expensive.",
        "我的昵称是小王，我喜欢喝茶",
    ];
    let slots = Slots::default();
    assert_eq!(
        texts.into_iter().filter(|text| slots.extract(text).is_some()).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn only_narrow_questions_ask_for_a_slot() {
    for (query, key) in [
        ("what's my nickname?", Some("nickname")),
        ("Do you remember my time zone?", Some("timezone")),
        ("Where do I live?", Some("city")),
        ("what is the deploy region?", Some("deploy_region")),
        ("What is the project code?", Some("project_code")),
        ("我叫什么", Some("name")),
        ("我的昵称是什么？", Some("nickname")),
        ("项目代号是多少", Some("project_code")),
        ("tell me everything about me", None),
        ("write a poem with my nickname", None),
        ("what is my name and my email?", None),
        ("what is my sister's name?", None),
        ("what was my nickname?", None),
        ("告诉我关于我的一切", None),
        ("用我的昵称写一首诗", None),
    ] {
        assert_eq!(Slots::default().asked(query).as_deref(), key, "{query}");
    }
}

#[test]
fn custom_slots_have_aliases() {
    let slots = Slots::new(&[SlotDefinition {
        key: "Deploy Region".into(),
        aliases: vec!["部署区域".into()],
    }]);
    assert_eq!(slots.canonical("deploy-region"), "deploy_region");
    assert_eq!(
        slots.extract("部署区域是 eu-west-1"),
        Some(Slot { key: "deploy_region".into(), value: "eu-west-1".into() })
    );
    assert_eq!(slots.asked("部署区域是什么").as_deref(), Some("deploy_region"));
    assert_eq!(Slots::default().extract("The deploy region is eu-west-1"), None);
}

#[test]
fn values_are_read_and_compared() {
    let slots = Slots::default();
    assert_eq!(slots.value("deploy_region", "The deploy region is eu-west-1."), "eu-west-1");
    assert_eq!(slots.value("Nick", "Call me Kit"), "Kit");
    assert_eq!(slots.value("motto", "  Less is more. "), "Less is more.");
    for (a, b) in [
        ("Kit", " “kit”. "),
        ("1,000", "一千"),
        ("March 5, 1990", "1990-03-05"),
        ("138-0013-8000", "13800138000"),
    ] {
        assert!(slots.same_value(a, b), "{a} and {b}");
    }
    for (a, b) in [
        ("Kit", "Kat"),
        ("PX-7", "PX-8"),
        ("C", "C++"),
        ("3.1", "3.10"),
        ("007", "7"),
        ("$5", "€5"),
    ] {
        assert!(!slots.same_value(a, b), "{a} and {b}");
    }
}
