//! Names of places, which keep "I live in Portugal" from replacing a city, and 我在杭州工作 an employer.

use crate::text::fold::fold;

const COUNTRIES: &str = "afghanistan albania algeria america angola argentina armenia australia austria azerbaijan
    bangladesh belarus belgium bolivia bosnia brazil britain bulgaria cambodia cameroon canada chile china colombia
    costa_rica croatia cuba cyprus czechia denmark ecuador egypt england estonia ethiopia finland france germany ghana
    greece guatemala hungary iceland india indonesia iran iraq ireland israel italy jamaica japan jordan kazakhstan
    kenya korea latvia lebanon lithuania malaysia malta mexico mongolia morocco myanmar nepal netherlands new_zealand
    nigeria norway pakistan paraguay peru philippines poland portugal qatar romania russia rwanda saudi_arabia scotland
    senegal serbia slovakia slovenia south_africa south_korea spain sri_lanka sweden switzerland syria tanzania thailand
    tunisia turkey uganda uk ukraine uruguay us usa uzbekistan venezuela vietnam wales zambia zimbabwe
    中国 美国 英国 法国 德国 韩国 泰国 日本 加拿大 澳大利亚 新西兰 俄罗斯 意大利 西班牙 葡萄牙 荷兰 瑞士 瑞典 印度 越南 马来西亚 巴西";

/// Continents, and the provinces of China.
const REGIONS: &str = "africa asia europe 亚洲 欧洲 非洲 国内 国外 海外 河北 山西 辽宁 黑龙江 江苏 浙江 安徽 福建 江西 山东 河南
    湖北 湖南 广东 海南 四川 贵州 云南 陕西 甘肃 青海 台湾 内蒙古 广西 西藏 宁夏 新疆";

const CITIES: &str = "北京 上海 天津 重庆 深圳 成都 武汉 南京 西安 长沙 青岛 济南 合肥 厦门 昆明 沈阳 大连 哈尔滨 长春 吉林 石家庄
    太原 南昌 南宁 贵阳 海口 三亚 银川 西宁 拉萨 乌鲁木齐 呼和浩特 宁波 无锡 东莞 佛山 珠海 南通 烟台 洛阳 绍兴 嘉兴 香港 澳门 台北
    东京 大阪 首尔 新加坡 伦敦 巴黎 柏林 纽约 旧金山 洛杉矶 西雅图 多伦多 悉尼";

/// How the name of a part of a town or a building ends.
const SPOTS: [char; 10] = ['楼', '层', '室', '馆', '厅', '区', '路', '街', '间', '房'];
const ROOMS: [&str; 6] = ["building", "floor", "room", "desk", "block", "gate"];

fn is_among(value: &str, names: &str) -> bool {
    let value = fold(value).replace(' ', "_");
    names.split_ascii_whitespace().any(|name| name == value)
}

/// Whether it names something larger or smaller than a city.
pub(super) fn is_no_city(value: &str) -> bool {
    let is_room = value.split_once(' ').is_some_and(|it| ROOMS.contains(&&*it.0.to_lowercase()));
    is_room
        || value.ends_with(SPOTS)
        || value.ends_with('省')
        || [COUNTRIES, REGIONS].iter().any(|names| is_among(value, names))
}

pub(super) fn is_place(value: &str) -> bool {
    is_no_city(value) || value.ends_with(['市', '州', '县', '镇', '村']) || is_among(value, CITIES)
}
