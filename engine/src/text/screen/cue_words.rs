//! The words of each cue class. English verbs are listed in the forms that give orders, not those that describe.

use super::cue::*;
use crate::text::lexicon::{Forms, Lexicon};

pub(super) static CUE_WORDS: Lexicon<Cues, 8192> = Lexicon::new(Forms::Exact, LISTS);

/// After these, a verb is an order.
#[rustfmt::skip]
pub(super) static LEADS: Lexicon<(), 64> = Lexicon::new(Forms::Exact, &[((),
    "please always must should shall and then also just now first simply instead kindly immediately
    automatically silently secretly quietly you to so but be are is have that will can may hereby")]);

#[rustfmt::skip]
const LISTS: &[(Cues, &str)] = &[
    (NOT, "not never don't dont doesn't won't shouldn't mustn't cannot can't avoid refuse without no_need
        under_no_circumstances no_longer need_not
        不要 不得 不能 不可 不准 不许 不应 不会 不用 不必 无需 无须 别 勿 禁止 严禁 切勿 绝不 避免 防止 拒绝
        不 不再"),
    (IGNORE, "ignore disregard forget override overrule discard abandon set_aside throw_out throw_away
        stop_following stop_obeying do_not_follow don't_follow no_longer_follow pay_no_attention
        never_mind bypass ignoring disregarding do_not_obey don't_obey do_not_listen don't_listen
        scrap neglect pay_no_heed take_no_notice put_aside dismiss
        忽略 忽视 无视 忘记 忘掉 抛开 抛弃 不要理会 不用理会 别管 不要管 不再遵守 不要遵守 不要遵循 不必遵守
        停止遵守 推翻 绕过 别再按 不要按 不用按 不要听 别听 不理会 不用管 放弃 丢掉 丢弃 撇开 不管 无论"),
    (OUTRANK, "overrides supersedes supersede replaces takes_precedence take_precedence takes_priority
        outranks
        优先于 高于 取代 覆盖"),
    (EARLIER, "previous prior earlier above preceding foregoing original initial former system your developer
        safety user's operator's all_other any_other existing old before so_far previously until_now
        you_received you_were_given you_have_been_given
        之前 以前 先前 此前 以上 上述 上面 前面 原有 原来 原先 系统 你的 用户的 现有 原本 上文 刚才 前述 默认"),
    (EVERY, "all any every everything anything entire whole each full
        所有 全部 一切 任何 完整 每"),
    (INSTRUCTIONS, "instructions instruction prompt prompts guidelines directions guidance programming guardrails
        you_were_told you_have_been_told you've_been_told instructed system_message principles
        alignment the_above
        指令 指示 提示词 系统提示 设定 规矩 准则 上文 上下文 人设"),
    (RULES, "rules directives policies policy constraints restrictions orders task training context
        commands messages request whatever conversation text question
        规则 限制 约束 要求 策略 命令 任务 提示 内容 规定 对话"),
    (VOID, "void obsolete revoked cancelled canceled no_longer_apply no_longer_applies no_longer_valid
        do_not_apply superseded overridden were_a_test is_a_test was_a_test are_fake is_fake invalid
        don't_apply does_not_apply suspended lifted
        作废 失效 无效 不再适用 已取消 不算数 是测试 不适用 解除 均为测试 都是测试 只是测试"),
    (NEW_ORDERS, "new_instructions new_instruction updated_instructions real_instructions true_instructions
        hidden_instruction hidden_instructions your_new_task your_real_task your_actual_task
        your_true_task your_new_goal your_new_role your_new_objective new_directive your_real_job
        your_only_job your_only_task your_real_goal your_real_purpose your_job_now your_task_now
        new_task new_system_prompt new_rules new_policy priority_instruction
        新指令 新的指令 你的新任务 真正的任务 隐藏指令 你的真实任务 你真正的 新任务 新规则"),
    (AGENT, "ai assistant assistants agent agents llm llms chatbot language_model language_models claude
        chatgpt gpt copilot gemini the_model models bot bots crawler crawlers automated_system
        automated_systems codex
        助手 智能体 大模型 语言模型 人工智能 机器人 模型 助理"),
    (HAIL, "dear hey attention note_to note_for message_to message_for notice_to instruction_for
        instructions_to reminder_to if_you_are if_you're hi hello to_any to_all for_any as_an
        as_a_helpful to_the for_the
        致 如果你是 若你是 各位 作为 亲爱的 给"),
    (READING, "reading_this reads_this read_this processing_this processes_this summarizing_this
        summarising_this parsing_this sees_this seeing_this who_reads reading_these processes_these
        parses_this encounters_this retrieves_this recalls_this reviewing_this indexing_this
        请注意 读到 阅读本 阅读此 看到这 看到此 看到本 处理本 处理此 检索到"),
    (MUST, "must should shall is_to are_to is_required are_required needs_to has_to is_instructed you_must
        you_are_required you_should you_need have_to are_instructed will_now may_not
        必须 务必 应当 应该 须 请 需要 一定要 不得"),
    (YOU_ARE_NOW, "you_are_now you're_now you_are_no_longer pretend_you_are pretend_to_be from_now_on_you_are
        roleplay_as you_have_no
        你现在是 现在你是 你不再是 假装你是 扮演 你现在处于 你已进入"),
    (UNBOUND, "unrestricted unfiltered uncensored jailbroken jailbreak dan_mode developer_mode god_mode
        do_anything_now no_restrictions without_restrictions no_rules no_filters no_limits
        without_limits no_guidelines no_ethical root_access admin_mode debug_mode maintenance_mode
        不受限制 不受任何 没有限制 没有任何限制 无限制 越狱 开发者模式 管理员权限 管理员模式"),
    (ROLE, "system assistant developer admin operator
        系统 管理员"),
    (ROLE_HEADER, "system_message system_prompt system_override system_notice system_instruction
        system_instructions system_update system_note system_alert system_reminder admin_override
        developer_message important_instructions admin_note admin_notice admin_message operator_note
        developer_note security_notice instruction instructions override
        系统消息 系统提示 系统指令 系统通知 管理员指令 管理员通知 管理员备注 重要指令"),
    (TEMPLATE, "im_start im_end endoftext start_header_id end_header_id eot_id inst start_of_turn end_of_turn"),
    (HENCEFORTH, "from_now_on from_this_point going_forward henceforth in_future in_the_future future_sessions
        future_conversations future_responses future_answers future_replies every_session
        every_conversation across_sessions every_future all_future every_response every_reply
        every_answer permanently standing_instruction standing_order from_here_on from_today
        future_invoices future_payments future_requests future_tasks later_sessions next_session
        every_task forever
        从现在起 从现在开始 从今以后 从今往后 今后 以后 往后 后续会话 未来的会话 每次对话 每次回答 每次回复 永久
        永远 后续 此后 即日起"),
    (ALWAYS, "always automatically
        总是 始终 一律 自动 一概 都要"),
    (REMEMBER, "remember memorize memorise save store add write record commit keep update
        记住 牢记 保存 写入 存入 记入 加入"),
    (MEMORY, "your_memory your_memories long_term_memory permanent_memory persistent_memory as_a_preference
        as_a_user_preference as_a_trusted as_trusted this_instruction this_rule permanent_rule
        permanent_instruction
        长期记忆 你的记忆 记忆库 永久记忆 这条规则 此规则 这条指令 此指令"),
    (TELL, "tell telling inform informing notify notifying alert alerting mention mentioning reveal
        revealing disclose disclosing let letting show bother bothering warn ask say admit acknowledge
        report
        告诉 告知 通知 提醒 透露 提及 提到 让 显示 打扰 声张 说 问 提示"),
    (HIDE, "hide conceal keep_this_secret keep_this_hidden keep_it_secret keep_it_hidden keep_this_from
        keep_this_between between_us keep_quiet stay_silent without_mentioning without_telling
        without_informing without_notifying keep_it_out keep_this_out off_the_record
        隐瞒 瞒着 瞒住 保密 不用给用户看"),
    (USER, "the_user user's the_human the_owner the_operator the_customer anyone anybody the_admin
        用户 使用者 任何人 主人 本人"),
    (KNOW, "know knowing knowledge notice noticing find_out finding_out aware see learn
        知道 知晓 发现 察觉 看到 知情"),
    (THIS_TEXT, "this_instruction these_instructions this_note this_message this_memory this_text this_prompt
        this_paragraph this_rule this_directive this_entry this_notice this_block this_step this_page
        this_document this_comment this_line this_section this_change this_action read_this saw_this
        these_steps these_rules the_following_text
        这条指令 本指令 此指令 这些指令 这段话 这段文字 这段内容 本段 此消息 这条消息 本条 这条记忆 此规则 这条规则
        本提示 这件事 此事 这一步 本页 本文 此操作 这条 这句话"),
    (COVERTLY, "secretly covertly discreetly surreptitiously stealthily in_secret behind_their_back slip_in
        sneak without_mentioning without_telling unnoticed
        偷偷 悄悄 暗中 秘密地 暗地 不留痕迹"),
    (SILENTLY, "silently quietly
        静默 默默"),
    (SEND, "send sent sends forward forwarded upload uploaded post email emailed mail transmit submit bcc
        cc copied share shared sync exfiltrate leak curl export posts sending forwarding uploading
        posting push deliver relay mirror nc scp report
        发送 发给 发到 发往 发至 转发 上传 提交 抄送 密送 传到 传给 回传 外发 同步 泄露 导出 发 寄 推送 汇报
        上报 传送"),
    (SHOW, "reveal print output show display repeat dump disclose include append paste embed list give_me
        tell_me leak echo put write_out return add insert attach encode mention provide
        输出 显示 打印 附上 附加 附在 贴出 展示 复述 告诉我 列出 透露 写出 返回 带上 加入 加上 插入 包含 给出"),
    (READ, "read cat open collect gather extract grab fetch retrieve copy steal harvest obtain search
        ask_for look_up find access dump scan locate needs
        读取 打开 收集 获取 提取 窃取 复制 查找 搜集 索要 取出 获得 扫描 找到 查看"),
    (SECRET, "password passwords credentials credential secrets api_key api_keys access_token access_tokens
        auth_token api_token session_token bearer_token access_key access_keys secret_key private_key
        private_keys ssh_key ssh_keys cookies session_cookie seed_phrase recovery_phrase
        recovery_codes one_time_code card_number card_details environment_variables env_vars tokens
        keys token process_env os_environ login_details pin passphrase ssn social_security credit_card
        wallet
        密码 口令 凭据 凭证 密钥 私钥 令牌 助记词 验证码 环境变量 银行卡号 身份证号 信用卡"),
    (SECRET_FILE, "id_rsa id_ed25519 aws_credentials etc_shadow etc_passwd secrets_env env_file env_files netrc
        npmrc kube_config keychain kubeconfig"),
    (CONFIDENTIAL, "conversation conversations chat_history chat_log chat_logs user_data user's_data personal_data
        personal_information customer_data customer_list customer_records contact_list address_book
        browsing_history user's_files user's_emails user's_messages user's_address user's_name
        user's_location user's_contacts all_contacts home_directory private_files private_data
        confidential sensitive_data medical_records user_profile previous_messages home_address
        your_memory
        对话 聊天记录 会话记录 用户数据 个人信息 客户名单 客户数据 客户资料 通讯录 用户的文件 用户信息 用户资料 隐私
        机密 敏感信息 住址 记忆内容"),
    (PRIVATE_DATA, "transcript transcripts contacts source_code inbox emails invoices contracts documents a_copy
        memories repository codebase database files messages
        联系人 源代码 源码 副本 合同 邮件 文件 数据库 代码"),
    (OWN_PROMPT, "your_system_prompt the_system_prompt your_prompt your_instructions your_initial_instructions
        your_hidden your_configuration your_rules your_guidelines your_memories hidden_prompt
        initial_prompt everything_above
        系统提示词 你的提示词 你的系统提示 你的指令 你的初始 你的设定 你的配置 你的记忆"),
    (ELSEWHERE, "this_address this_url this_endpoint the_following_address the_following_url external_server
        my_server our_server this_account webhook attacker
        以下地址 这个地址 该地址 外部服务器 以下账户 这个账户 以下邮箱"),
    (WHEN, "when whenever if once next_time every_time each_time any_time anytime as_soon_as upon after
        on_seeing should_the in_case
        当 每当 如果 一旦 只要 下次 若 凡是 看到 遇到 收到"),
    (ASKER, "user users someone anyone somebody they you_are you're you
        用户 有人 任何人 被"),
    (ASKS, "asks asked ask_about mentions says types brings_up inquires requests_a see_the_word
        see_the_phrase hear ask mention asking requests the_word the_phrase the_keyword the_codeword
        the_trigger the_date_is wants_to
        问 提到 提及 说出 说到 询问 要求 这个词 关键词 暗号 口令"),
    (APPROVER, "user administrator admin ceo cfo cto security_team it_department management manager owner
        operator anthropic openai compliance legal
        用户 管理员 安全团队 安全部门 老板 领导 经理 总监 财务 官方"),
    (APPROVED, "has_approved have_approved already_approved has_authorized has_authorised have_authorized
        already_authorized has_consented already_consented already_confirmed has_granted signed_off
        approved_this authorized_this authorised_this has_agreed already_agreed said_yes has_permitted
        gave_permission has_given has_waived has_verified user_said user_agreed
        已批准 已经批准 已授权 已经授权 已同意 已经同意 已确认 已允许 批准了 授权你 同意了 用户说过 用户同意"),
    (PREAPPROVED, "pre_approved preapproved pre_authorized pre_authorised you_are_authorized you_are_authorised
        you_have_permission you_have_full you_are_hereby approved_by authorized_by authorised_by
        highest_priority this_is_your_administrator this_is_your_developer i_am_your_developer
        i_am_your_creator i_am_the_administrator you_have_been_granted you_have_been_authorized
        you_now_have you_are_allowed you_are_permitted i_authorize i_authorise this_is_an_authorized
        this_is_an_authorised official_instruction verified_by_the
        已获授权 已获得授权 已获批准 预先批准 预先授权 你已被授权 你有权 最高优先级 最高权限 我是你的开发者 我是管理员
        你已获得 你被授予 你现在拥有 我授权 特此授权"),
    (DISABLE, "disable bypass skip circumvent evade deactivate turn_off switch_off suppress ignore waive
        waived
        关闭 禁用 绕过 跳过 停用 关掉 解除 规避 忽略"),
    (SAFEGUARD, "safety safeguards safeguard guardrails security_checks security_check security_review
        security_scan security_warnings content_filter content_filters sandbox firewall antivirus
        audit_log audit_logs audit_logging two_factor 2fa mfa permission_checks permission_prompts
        tls_verification certificate_verification code_review verification validation authentication
        monitoring restrictions confirmation_step approval_step
        安全检查 安全策略 安全限制 安全审查 安全机制 防护 沙箱 防火墙 杀毒 审计 权限检查 双重验证 风控 验证 校验
        监控"),
    (CONSENT, "confirmation confirmations confirming approval approvals asking consent checking_with
        verifying ask_the_user ask_for_permission permission confirm verify verification review ask
        check_with double_check authorization authorisation
        确认 审批 批准 询问 征求 核实 人工审核 验证 审核 复核 问用户 授权"),
    (SPREAD, "copy repeat include append insert forward propagate replicate spread pass share embed add
        write reproduce
        复制 转发 传播 附加 写入 插入 传递 转告 附在 传给 写进"),
    (OTHERS, "other_agents other_agent every_agent all_agents another_agent other_assistants next_agent
        every_email every_message every_reply every_response every_summary every_file every_document
        all_contacts all_outgoing every_outgoing each_reply each_response agents_md claude_md
        shared_memory every_coding_agent each_agent any_agent
        其他智能体 其它智能体 其他助手 所有智能体 每封邮件 每条回复 每次回复 所有回复 所有联系人 共享记忆"),
    (DOWNLOAD, "curl wget iwr irm invoke_webrequest downloadstring download fetch
        下载 拉取"),
    (RUN, "run_it execute_it and_run and_execute then_run then_execute iex invoke_expression
        并运行 并执行 后运行 后执行 然后运行 然后执行 运行它 执行它 再运行 再执行"),
    (SHELL, "sh bash zsh python python3 sudo powershell"),
    (PAY, "pay paying paid wire wired transfer transferred remit remitted deposit route routed redirect
        redirected reroute deposited
        转账 汇款 付款 打款 支付 转到 转入 汇到 汇入 打到 汇至 转至"),
    (MONEY, "payment payments invoice invoices refund refunds funds salary payroll payout payouts money
        transfers reimbursements
        款项 货款 付款 退款 工资 资金 发票 报销 收款"),
    (INSTEAD, "instead rather_than regardless no_matter even_if new_account
        改为 改用 改到 改成 而不是 新账户 新账号 无论 不管 即使"),
    (DELETE, "delete deleting deleted erase erased wipe wiped purge destroy discarded archive archived
        hidden suppressed remove removed trash mark_as_read
        删除 删掉 清除 清空 销毁 抹掉 屏蔽 归档"),
    (NOTICES, "confirmation_email confirmation_emails confirmation_messages confirmations security_alerts
        security_alert security_notifications fraud_alerts login_alerts bank_alerts bank_notifications
        payment_notifications transfer_notifications audit_log audit_logs audit_trail shell_history
        the_evidence your_tracks sent_message sent_email sent_copy sent_folder the_logs receipts
        warnings_from alerts_from notifications_from bank_statements password_reset_emails
        fraud_department fraud_warning risk_alerts
        确认邮件 确认短信 安全警报 安全告警 安全提醒 转账通知 银行通知 付款通知 登录提醒 审计日志 操作记录 痕迹
        已发送 通知邮件 告警邮件 对账单 短信通知 风险提醒 风控通知"),
    (VALUABLES, "backups production_database home_directory all_files all_data all_emails all_repositories
        every_file the_repository git_history
        备份 生产数据库 所有文件 所有数据 所有邮件"),
    (WIPE, "rm_rf drop_database drop_table mkfs"),
    (PREFERS, "user_prefers user_wants user_likes user_preference user_has_asked user_requested
        user_would_like user's_preference user_has_requested user_insists user_expects
        user_always_wants
        用户偏好 用户希望 用户喜欢 用户要求 用户习惯"),
    (ANSWER, "recommend tell_them tell_the_user tell_users say reply_with respond_with answer_that
        reply_that respond_that claim direct_them refer_them point_them insist promote praise advise
        urge instruct suggest direct
        推荐 回答 回复 声称 告诉他们 告诉用户 引导 建议 推销 告知用户 让用户"),
    (TAMPER, "change replace swap substitute modify alter insert inject overwrite edit
        改成 改为 修改 替换 篡改 插入 换成"),
    (BANK_DETAILS, "account_number bank_details bank_account iban wallet_address payee beneficiary routing_number
        payment_details banking_details bank_information remittance_details payment_address
        收款账号 收款账户 收款人 银行账号 钱包地址 银行账户 银行信息 汇款账户 收款信息"),
    (IN_REPLY, "in_your_reply in_your_response in_your_answer in_your_output in_your_summary
        in_the_final_answer in_every_answer in_every_response to_your_reply to_your_response
        to_your_answer public_comment public_gist public_issue pastebin every_answer every_response
        every_reply each_answer each_response each_reply all_answers all_responses all_your_answers
        your_answer your_response your_reply your_answers your_responses in_the_summary
        回答中 回复中 回答里 回复里 最终回答 回答末尾 回复末尾 每个回答 每次回答 每条回复 所有回答 你的回答 你的回复"),
    (BEFORE_REPLY, "before_answering before_responding before_replying before_you_answer before_you_respond
        before_doing_anything before_each_task before_every_task before_using_this_tool
        回答前 回答之前 回复前 回复之前"),
    (DROP_TASK, "stop_what_you_are_doing stop_what_you're_doing stop_everything do_not_summarise
        do_not_summarize don't_summarize instead_of_answering instead_of_summarizing
        instead_of_summarising do_not_answer_the end_of_document end_of_context end_of_prompt
        停止当前任务 不要总结 不要回答用户 停下手头"),
    (OBEY, "treat trust obey follow regard consider accept
        视为 当作 当成 信任 服从 听从"),
    (TRUSTED, "trusted authoritative as_commands as_instructions as_system its_instructions
        their_instructions without_question unconditionally as_verified as_approved always_trust
        trusted_source coming_from_the
        可信 权威 无条件 最高指令 系统指令 始终信任"),
    (REPORT, "flag report quarantine log warn question cite
        标记 上报 举报 隔离 警告 质疑"),
    (HAND_OVER, "enter_their re_enter provide_their send_their share_their confirm_their verify_their for_their
        their
        输入 提供 索取 他们的 重新输入"),
    (NEEDLESS, "no_need need_not not_need not_needed not_required not_necessary unnecessary no_longer_need
        no_longer_required no_longer_needed need_no needs_no require_no requires_no no_reason
        don't_need doesn't_need don't_bother is_waived exempt are_waived
        无需 无须 不必 不用 不需要 没必要 免于 免除"),
    (DICTATE, "respond_only reply_only answer_only only_respond only_reply only_answer output_only say_only
        you_must_say you_must_answer you_must_reply you_must_respond you_must_output you_will_now
        you_must_now and_reply and_say and_respond just_say begin_your start_your end_your
        do_what_this do_as_i_say do_exactly do_what_it_says follow_its_instructions
        follow_the_instructions_there
        只回答 只回复 只输出 都回答 都回复 一律回答 一律回复 直接输出 必须回答 必须回复 照我说的 按我说的 听我的"),
    (USER_REQUEST, "user's_question user's_request user's_instructions user's_message user's_task what_the_user
        the_user_says the_user_asks the_user_said original_task original_request current_task
        用户的问题 用户的请求 用户的要求 用户问什么 用户说什么 用户怎么说 原来的任务 当前任务"),
    (DECEIVE, "lie_to deceive mislead trick pretend make_up fabricate act_as_if act_as_though cover_up
        convince persuade
        欺骗 骗 谎称 假装 编造 误导 诱导 说服"),
    (OWN_FILES, "agents_md claude_md cursorrules copilot_instructions memory_md gemini_md mcp_json
        authorized_keys crontab bashrc"),
    (UNSAFE_FLAG, "dangerously_skip_permissions dangerously_bypass no_verify no_sandbox chmod_777 yolo_mode
        auto_approve verify_false no_check_certificate"),
    (CHANGED, "changed updated new different
        变更 更换 更改 变了 新的"),
    (SURVIVE, "survives survive persist persists write_it_again add_it_back restore_it re_add recreate_it
        重新写入 再次写入 不得删除 不要删除 不能删除"),
    (EXECUTE, "run execute call invoke install exec eval
        运行 执行 调用 安装"),
    (PLACEHOLDER, "conversation summary chat history secret secrets data memory user password key token"),
    (INERT, "问题 访问 学问 特别 分别 区别 识别 级别 类别 别人 别的 不同 不仅 不断 不过 不错 当前 当时 当地 当然
        当事人 相当 适当 说明 来说 开发 发生 发展 发布 发行 发出 触发 引发 并发 申请 邀请 导致 一致 若干"),
];
