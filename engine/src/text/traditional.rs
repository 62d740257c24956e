//! Traditional forms of the characters that the word lists use.

/// Each traditional character, in code point order, followed by its simplified form.
const PAIRS: &str = "\
    丟丢並并佈布佔占併并來来係系倉仓個个們们備备傢家傳传僅仅價价億亿優优儲储兒儿內内兩两別别刪删則则剛刚創创動动務务\
    匯汇區区厭厌參参員员問问啓启啟启單单嗎吗噸吨嚮向嚴严國国團团執执報报場场塊块夠够夥伙妳你媽妈學学實实審审寫写將将\
    對对導导屆届層层帳账帶带幣币幫帮幹干幾几庫库廢废張张彙汇後后從从復复徵征愛爱態态慣惯憑凭憶忆應应懷怀戲戏戶户拋抛\
    掃扫採采換换擁拥擇择據据擾扰敗败數数斷断於于時时暱昵曆历曉晓書书會会條条棄弃業业樓楼標标樣样機机檔档檢检權权歐欧\
    歡欢歲岁歷历歸归殺杀毀毁沒没洩泄減减測测準准為为無无爲为牆墙狀状獄狱獲获現现環环產产當当發发監监瞞瞒瞭了確确碼码\
    祕秘禮礼種种稱称竊窃節节約约紅红級级終终結结絕绝給给統统經经綠绿網网綽绰線线編编總总繞绕繫系續续纔才習习聞闻聯联\
    聲声職职聽听臺台與与舉举萬万蒐搜蓋盖薦荐藍蓝處处號号裏里裝装裡里製制複复規规視视親亲覺觉觀观觸触訂订計计訊讯討讨\
    記记訪访設设許许訴诉註注詞词詢询試试話话該该誌志認认誘诱語语誤误說说誰谁調调請请論论謊谎謠谣證证識识議议護护讀读\
    變变讓让負负財财貨货責责貳贰買买貼贴資资賣卖質质賬账購购贏赢蹟迹車车軍军載载輛辆輯辑輸输轉转辦办這这週周進进遊游\
    運运過过遞递遠远適适遲迟遷迁選选還还郵邮鄉乡釐厘銀银銷销錄录錢钱錯错鍵键鎊镑鐘钟鑰钥長长門门閉闭開开間间閱阅關关\
    隊队際际險险隱隐隻只雙双離离電电靜静頁页項项須须預预領领頭头題题顏颜類类顧顾顯显風风颱台飲饮騙骗驗验驟骤體体髮发\
    麼么黃黄點点齡龄齣出";

const FIRST: usize = 0x4E00;

/// The simplified form of each character from `FIRST` on, or zero.
static SIMPLIFIED: [u16; 0xA000 - FIRST] = {
    const fn code([a, b, c]: [u8; 3]) -> u16 {
        (a as u16 & 0xF) << 12 | (b as u16 & 0x3F) << 6 | c as u16 & 0x3F
    }
    let (mut table, mut rest) = ([0; 0xA000 - FIRST], PAIRS.as_bytes().as_chunks().0);
    while let [traditional, simplified, tail @ ..] = rest {
        table[code(*traditional) as usize - FIRST] = code(*simplified);
        rest = tail;
    }
    table
};

pub(super) fn simplified(c: char) -> char {
    let code = SIMPLIFIED.get((c as usize).wrapping_sub(FIRST)).filter(|&&code| code != 0);
    code.and_then(|&code| char::from_u32(code.into())).unwrap_or(c)
}
