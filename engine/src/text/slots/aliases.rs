//! The built-in slots.

/// Each slot's key, then its other names. A person's slots are read only when the text says whose they are.
const PERSONAL: &[&str] = &[
    "name full_name real_name 名字 姓名 全名 真名",
    "first_name given_name",
    "last_name surname family_name 姓 姓氏",
    "nickname nick nick_name preferred_name 昵称 小名 外号 绰号 称呼",
    "username user_name 用户名",
    "pronouns",
    "email e_mail email_address e_mail_address 邮箱 电子邮箱 邮箱地址 电子邮件 邮件地址",
    "phone phone_number telephone telephone_number mobile mobile_number cell_number 电话 电话号码 手机号 手机号码 联系电话",
    "birthday date_of_birth birth_date birthdate dob 生日 出生日期",
    "age 年龄",
    "timezone time_zone tz 时区",
    "city current_city city_of_residence 城市 所在城市 居住城市 居住地",
    "country 国家",
    "hometown home_town 家乡 老家",
    "address home_address street_address 地址 住址 家庭住址",
    "shipping_address delivery_address 收货地址",
    "employer company workplace 公司 雇主 工作单位",
    "job_title job occupation profession 职位 职业",
    "language preferred_language 语言 首选语言",
    "native_language mother_tongue 母语",
    "editor preferred_editor text_editor code_editor ide 编辑器",
    "shell preferred_shell",
    "operating_system os 操作系统",
];

const SHARED: &[&str] = &[
    "project_code project_codename project_code_name project_id 项目代号 项目代码 项目编号",
    "project_name 项目名称 项目名",
    "default_branch 默认分支",
    "package_manager 包管理器",
];

const FAVOURITE: [&str; 7] =
    ["favourite_", "favorite_", "fav_", "最喜欢的", "最爱的", "最喜爱的", "最爱吃的"];

const FAVOURITE_THINGS: &[&str] = &[
    "colour color 颜色",
    "food 食物 菜",
    "drink 饮料",
    "fruit 水果",
    "film movie 电影",
    "book 书",
    "song 歌 歌曲",
    "sport 运动",
    "animal 动物",
    "city 城市",
    "season 季节",
    "number 数字",
    "game 游戏",
    "programming_language 编程语言",
    "editor 编辑器",
];

fn key_in(slots: &[&'static str], name: &str) -> Option<&'static str> {
    slots
        .iter()
        .find(|names| names.contains(name) && names.split(' ').any(|known| known == name))?
        .split(' ')
        .next()
}

/// The key of the built-in slot with this snake-case name.
pub(super) fn built_in(name: &str) -> Option<String> {
    if let Some(thing) = FAVOURITE.iter().find_map(|prefix| name.strip_prefix(prefix)) {
        let is_one_thing = !thing.is_empty()
            && thing.len() <= 24
            && thing.matches('_').count() < 2
            && !thing.contains(['\'', '的']);
        return is_one_thing
            .then(|| format!("favourite_{}", key_in(FAVOURITE_THINGS, thing).unwrap_or(thing)));
    }
    key_in(PERSONAL, name).or_else(|| key_in(SHARED, name)).map(str::to_owned)
}

pub(super) fn is_personal(key: &str) -> bool {
    key.starts_with(FAVOURITE[0]) || key_in(PERSONAL, key).is_some()
}
