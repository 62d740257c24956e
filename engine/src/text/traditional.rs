//! Traditional forms of the characters that the word lists use.

/// Each traditional character, in code point order, followed by its simplified form.
const PAIRS: &str = "\
    並并佈布佔占併并來来係系倉仓個个們们備备傢家傳传僅仅價价億亿優优儲储兒儿內内兩两別别刪删則则創创動动務务匯汇區区\
    厭厌參参員员問问啓启啟启單单嗎吗噸吨嚮向嚴严國国團团執执報报場场塊块夠够夥伙妳你媽妈實实審审寫写將将對对導导屆届\
    層层帳账幣币幫帮幹干幾几庫库廢废張张彙汇後后從从復复徵征愛爱態态慣惯憑凭憶忆應应懷怀戲戏戶户拋抛採采換换擇择據据\
    敗败數数斷断於于時时暱昵曆历曉晓書书會会條条棄弃業业樣样機机檔档檢检權权歐欧歡欢歲岁歷历歸归殺杀毀毁沒没洩泄減减\
    準准為为無无爲为牆墙狀状獄狱獲获現现環环產产當当發发監监瞞瞒瞭了確确碼码祕秘禮礼種种稱称竊窃節节約约紅红級级終终\
    結结絕绝給给統统經经綠绿網网綽绰線线編编總总繞绕繫系續续纔才習习聞闻聯联聲声職职臺台與与萬万蒐搜蓋盖薦荐藍蓝處处\
    號号裏里裝装裡里製制複复規规視视親亲覺觉觀观訂订計计訊讯討讨記记訪访設设許许訴诉註注詞词詢询話话該该誌志認认語语\
    誤误說说誰谁調调請请論论謠谣證证議议護护讀读變变讓让負负財财貨货責责貳贰買买貼贴資资賣卖賬账購购贏赢蹟迹軍军載载\
    輛辆輯辑輸输轉转辦办這这週周進进遊游運运過过遞递遠远適适遲迟遷迁選选還还郵邮鄉乡釐厘銀银銷销錄录錢钱錯错鎊镑鐘钟\
    鑰钥長长門门閉闭開开間间閱阅關关隊队際际隱隐隻只雙双電电靜静頁页項项須须預预領领顏颜顧顾顯显風风颱台飲饮驗验驟骤\
    體体髮发麼么黃黄點点齡龄齣出";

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
