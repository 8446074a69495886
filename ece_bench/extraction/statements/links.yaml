# Model-written patterns for sentences that assert or deny a causal link, model-labelled.
# Choices are split at "|", and each {name} stands for an entry here or in grammar.yaml.
#
# An entry named after an event type words that event. <product>, <region> and <industry> are its
# arguments, and "~" is where an adverb or a negation goes.
供给减少: >-
  <product>供应~减少|<product>供给~收缩|<product>~减产|<product>产量~下降|<product>供应~紧张|<product>库存~下降
  |<region><product>~减产|<region><product>产量~下滑|<product>供应不足|<product>供不应求|<product>货源不足|<product>~短缺
  |<product>无法正常供应|<product>产量不及预期|<product>供应~减少|<product>供应~中断|<product>产能未能恢复
供给增加: >-
  <product>供应~增加|<product>~增产|<product>产量~上升|<product>供给~过剩|<product>产能~扩张|<region><product>~丰收
  |<product>库存居高不下|<product>~集中上市|<region><product>产量~增长|<product>供过于求|<product>库存~累积
需求增加: >-
  <product>需求~增加|<product>需求~回暖|<product>需求旺盛|<region><product>需求~增长|<industry>需求~复苏|<product>需求~上升
  |<product>订单~增多|<product>需求源源不断
需求减少: >-
  <product>需求~减少|<product>需求~下滑|<product>需求不振|<product>需求不足|<product>需求疲软|<industry>需求~走弱
  |<region><product>需求~萎缩|<product>需求不旺|<product>需求不及预期|<product>需求~放缓|<product>无人问津
市场价格提升: >-
  <product>价格~上涨|<product>价格~上涨|<product>~涨价|<product>价格~走高|<product>报价~上调|<region><product>价格~上行
  |<product>价格~反弹|<product>价格居高不下|<product>期价~攀升|<product>价格~大涨|<product>企业不得不提价|<product>价格涨个不停
市场价格下降: >-
  <product>价格~下跌|<product>价格~下跌|<product>~降价|<product>价格~走低|<product>报价~下调|<region><product>价格~回落
  |<product>价格~下滑|<product>价格跌跌不休|<product>期价~下行|<product>价格~大跌|<product>厂家不得不降价|<product>价格一蹶不振
运营成本提升: <product>成本~上升|<product>生产成本~增加|<industry>成本~提高|<industry>的成本~抬升|<product>成本居高不下
运营成本下降: <product>成本~下降|<product>生产成本~降低|<industry>成本~回落|<industry>的成本~减少
产品利润下降: <product>利润~下滑|<product>毛利率~下降|<industry>利润~减少|<industry>盈利~恶化|<industry>~亏损|<product>盈利不佳|<industry>入不敷出
产品利润增加: <product>利润~增长|<product>毛利率~提升|<industry>利润~增加|<industry>盈利~改善|<industry>效益~好转
销量（消费）减少: <product>销量~下滑|<product>销量~减少|<product>消费~下降|<region><product>销量~下降|<product>销售不畅
销量（消费）增加: <product>销量~增长|<product>销量~上升|<product>消费~增加|<region><product>销量~回升
进口下降: <product>进口~减少|<product>进口量~下降|<product>进口~受阻
进口增加: <product>进口~增加|<product>进口量~增长
出口下降: <product>出口~下滑|<product>出口量~减少|<product>出口不畅
出口增加: <product>出口~增长|<product>出口量~上升
限产: <product>企业限产|环保限产|<region>限产|<product>限产|<industry>停产整顿
干旱: <region>干旱|<region>遭遇旱灾|<region>久旱无雨|持续干旱|<region>降雨不足
洪涝: <region>洪灾|<region>发生洪涝|暴雨洪水
霜冻: <region>霜冻|<region>遭受霜冻
台风: 台风登陆|<region>遭台风袭击|飓风
猪瘟: 非洲猪瘟|<region>猪瘟疫情|猪瘟蔓延
禽流感: 禽流感疫情|<region>暴发禽流感

# The effects that each cause is given.
effects_of:
  供给减少: 市场价格提升|市场价格提升|市场价格提升|供给减少|运营成本提升|出口下降|进口增加
  供给增加: 市场价格下降|市场价格下降|市场价格下降|产品利润下降|出口增加
  需求增加: 市场价格提升|市场价格提升|销量（消费）增加|产品利润增加|进口增加
  需求减少: 市场价格下降|市场价格下降|销量（消费）减少|产品利润下降|出口下降
  市场价格提升: 市场价格提升|运营成本提升|产品利润下降|产品利润增加|需求减少|销量（消费）减少|供给增加
  市场价格下降: 市场价格下降|运营成本下降|产品利润下降|产品利润增加|销量（消费）增加|供给减少
  运营成本提升: 产品利润下降|市场价格提升
  运营成本下降: 产品利润增加|市场价格下降
  销量（消费）增加: 产品利润增加|市场价格提升
  销量（消费）减少: 产品利润下降|市场价格下降
  进口下降: 市场价格提升|供给减少
  进口增加: 市场价格下降
  出口下降: 市场价格下降|产品利润下降
  出口增加: 市场价格提升|产品利润增加
  限产: 供给减少|市场价格提升
  干旱: 供给减少|市场价格提升
  洪涝: 供给减少
  霜冻: 供给减少
  台风: 供给减少
  猪瘟: 供给减少|需求减少
  禽流感: 供给减少|销量（消费）减少
# The causes that are drawn several times as often as the others.
common_cause: 供给减少|供给减少|供给增加|需求增加|需求减少|市场价格提升|市场价格下降

# [cause] and [effect] are the two events, and [no effect] is the effect negated.
asserted: >-
  [cause]{causes}[effect]|[cause]{causes}[effect]|[cause]，{causes}[effect]|[cause]{indeed}{causes}[effect]
  |{because}[cause]，[effect]|受[cause]影响，[effect]|[cause]，{so}[effect]|[effect]{is}{because}[cause]
  |[effect]，主要原因是[cause]|[cause]是[effect]的{main}原因|{accident}{causes}[cause]，[effect]|{accident}后[cause]，[effect]
  |{speaker}{confirms}，[cause]{causes}[effect]|[cause]不仅{causes}[effect]，还引起了各方关注|[cause]不可避免地{causes}[effect]
  |尽管{effort}，[cause]仍{causes}[effect]|[effect]与[cause]{related}|不可否认，[cause]{causes}[effect]
denied: >-
  [cause]{not}{causes}[effect]|[cause]{not}{causes}[effect]|[cause]，但{not}{causes}[effect]|[cause]，{but}[no effect]
  |{although}[cause]，{but}[no effect]|{although}[cause]，[no effect]|[cause]之后，[no effect]|[cause]，[no effect]
  |[effect]与[cause]{unrelated}|[cause]{and}[effect]{unrelated}|[cause]{and}[effect]之间{no_link}
  |[effect]{is_not}{because}[cause]|[effect]{is_not}[cause]{made}|[cause]{is_not}[effect]的{main}原因
  |[effect]{cannot}{blame}[cause]|{speaker}{denies}[cause]{causes}[effect]|{speaker}{denies}[effect]{is}{because}[cause]
  |{speaker}{denies}了[cause]{causes}[effect]的{claim}|“[cause]{causes}[effect]”的{claim}{untrue}
  |[cause]{causes}[effect]的{claim}{untrue}|{no_evidence}[cause]{causes}[effect]|{no_evidence}[effect]是[cause]{made}
  |{speaker}{confirms}，[cause]{not}{causes}[effect]|{speaker}{confirms}，[effect]与[cause]{unrelated}
  |{accident}{not}{causes}[cause]，[no effect]|有{claim}称[cause]{causes}[effect]，{speaker}对此{rejects}
  |[effect]另有原因，{is_not}{because}[cause]|[no effect]，{although}[cause]
adverb: "|||||大幅|持续|不断|明显|有所|进一步"
negation: 并未|没有|并没有|却没有|却未|也没有|未见|并未因此|却并没有随之|不会|仍未|始终没有|也不会因此|未出现|却不见|并未跟着
causes: 导致|导致|导致|造成|使得|致使|引发|带动|推动|引起|促使|令|让|带来|使|拉动
not: 并未|没有|并没有|不会|未|并不会|不至于|未能|尚未|不足以|难以|从未|未必会|不太可能|并不|没能|未曾|不可能|绝不会|无法
indeed: 已经|直接|确实|必然|将|再度|最终
because: 由于|因为|因|源于
so: 因此|所以|从而|于是|结果
is: 是|主要是|正是|就是
is_not: 并非|不是|并不是|绝非|也不是|根本不是
made: 造成的|引起的|所致|导致的|带来的|推动的
main: "|主要|直接|根本"
and: 和|与|跟|同
related: 密切相关|有直接关系|不无关系|分不开
unrelated: 无关|没有关系|毫无关系|并无关联|关系不大|没有直接联系|不相干|没什么关系|是两回事|扯不上关系
no_link: 不存在因果关系|没有必然联系|并无因果联系|谈不上因果
although: 尽管|虽然|虽说|即使|即便|哪怕|纵然|别看
but: 但|但是|可|然而|不过|可是
cannot: 不能|不应|不该|无法
blame: 归因于|归咎于|怪|归功于|归结为
speaker: 公司|公司负责人|{agency}|分析师|业内人士|专家|发言人|研究报告
confirms: 表示|证实|指出|认为|强调|回应称|承认
denies: 否认|否认|驳斥|不认为|不认同|公开否认|反驳|否定
rejects: 予以否认|作了辟谣|并不认同|表示不属实
claim: 说法|传言|传闻|报道|观点|消息|猜测
untrue: 不属实|纯属谣言|站不住脚|没有依据|并不成立|已被辟谣|与事实不符|被证明是错的
no_evidence: 没有证据表明|尚无证据显示|目前没有迹象表明|没有数据支持|调查未发现|不能说|看不出|无法证明
accident: "{place}矿难|{place}工厂爆炸|{place}罢工|政策调整|装置检修|港口封闭|汇率波动|{place}矿山事故"
effort: 有关部门多次调控|企业早有准备|市场已有预期|库存尚可
joiner: ；|；|，|，而|，同时|；此外，|，与此同时，
