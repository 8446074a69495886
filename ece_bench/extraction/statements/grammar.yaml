# Model-written patterns for plain statements, model-labelled as holding no causal pair.
# `statement` is expanded; each {name} stands for one of that entry's choices, split at "|".
statement: "{short}|{short}|{short}|{short}|{short}|{long}"
# As long as the corpus's texts, so that length does not give away the label.
long: >-
  {short}，{short}，{short}|{short}；{short}；{short}；{short}|{source}，{when}{figure}，{detail}，{figure}，{detail}，{quote}
  |{firm}{profile}，{profile}，{profile}，{when}{results}，{results}，{results}，{detail}
short: >-
  {move}|{move}|{move}|{when}{move}|{when}，{move}|{when}{place}{move}|{quote}|{quote}|{when}{quote}
  |{when}，{figure}|{when}{figure}|{when}，{figure}，{detail}|{source}，{when}{figure}，{detail}，{detail}
  |{when}{quote}，{detail}|{market}|{when}{market}|{market}，{market}|{when}，{market}，{market}，{market}
  |{firm}{news}|{firm}{news}|{when}，{firm}{news}|{firm}{profile}|{firm}{profile}，{profile}
  |{firm}{profile}，{profile}，{profile}，{when}{news}|{firm}{results}|{when}{firm}{results}，{results}
  |{source}，{when}{firm}{results}，{results}，{results}，{detail}|{fact}|{fact}|{fact}，{detail}
  |{quote}；{quote}|{when}{quote}，{quote}，{quote}|{move}，另外，{firm}{news}|{market}；{figure}；{firm}{news}
  |{macro}|{when}{macro}|{source}，{when}{macro}，{macro}|{person}{activity}|{day}{person}{activity}
  |{person}{activity}，{person}{activity}|{scene}|{scene}|{scene}，{person}{activity}|{scene}，{scene}
move: >-
  {product}价格{price_move}|{product}价格{price_move}|{product}{price}{price_move}|{product}涨价|{product}降价
  |{product}{price}{direction}{percent}|{product}{amount}{amount_move}|{product}{amount}{amount_move}
  |{product}{amount}{compared}{direction}{percent}|{industry}行业{measure}{amount_move}
  |{product}{price}每吨{direction}{number}元|{product}{price}已连续{few}周{price_move}
quote: >-
  {place}{product}{price}为{number}元/吨|{product}期货收报{number}点|{product}{price}每公斤{few}元
  |{product}{amount}为{number}万吨|{product}{price}在{number}元附近|{product}{price}持平|{product}市场运行平稳
figure: >-
  {place}{product}{amount}{number}万吨|{industry}行业{measure}{compared}{direction}{percent}
  |{place}{product}{amount}{compared}{direction}{percent}|{product}{price}{number}元/吨，{compared}{direction}{percent}
detail: >-
  {compared}{direction}{percent}|其中{place}占{percent}|为{few}年来的最高值|与预期大体相当|排名第{few}
  |数据未经季节调整|上期为{number}|详见附表|累计{direction}{percent}|处在历史均值附近
market: >-
  {index}{price_move}|{index}{direction}{percent}|{index}收于{number}点|{industry}板块{price_move}
  |{industry}股涨跌互现|成交额{number}亿元|{few}只个股涨停|融资余额为{number}亿元|主力资金净流出{few}亿元
macro: >-
  {indicator}{compared}{direction}{percent}|{indicator}为{number}亿元|{indicator}{amount_move}
  |{agency}公布了{indicator}数据|{agency}召开{industry}行业座谈会|{agency}印发了{industry}行业管理办法
  |{rate}维持在{percent}|{rate}{direction}{few}个基点|{currency}汇率{price_move}
news: >-
  发布了半年度报告|召开临时股东大会|聘任了新的总经理|完成工商变更登记|宣布更名|公布了分红方案|拟发行{few}亿元中期票据
  |在{place}设立分公司|中标一项{few}亿元的工程|推出了{few}款新产品|接待了{few}家机构调研|获得{few}项发明专利
  |收购了一家{industry}企业|的{product}项目举行开工仪式|收到政府补助{number}万元|披露了股权激励草案
  |的限售股将于下月解禁|向交易所递交了上市申请|搬进了新的办公楼|上调{product}报价|参加了{industry}博览会
profile: >-
  成立于{year}年|总部位于{place}|主营{product}的生产和销售|现有员工{number}人|拥有{product}产能{number}万吨
  |注册资本{number}万元|下设{few}家全资子公司|是{place}规模较大的{industry}企业|产品销往{few}个国家|总市值约{number}亿元
results: >-
  实现营业收入{number}亿元|净利润{compared}{direction}{percent}|毛利率为{percent}|总资产{number}亿元
  |销售{product}{number}万吨|{measure}{amount_move}|净资产收益率{percent}|管理费用{number}万元|亏损{number}万元
fact: >-
  {product}是一种常见的大宗商品|{place}是{product}的重要产区|{product}通常按吨计价|{product}有多个等级和规格
  |{product}和{product}都在本次统计范围内|{place}有{number}家{industry}企业|{product}年会将在{place}举行
  |{industry}行业的集中度约为{percent}|本文回顾了{product}市场近{few}年的走势|{product}合约的保证金比例是{percent}
  |图{few}为{product}{amount}的月度数据|{product}的新国家标准自{year}年起实施|我们对{industry}行业持中性看法
  |{place}的{product}大多通过铁路运输|{place}举行了{hazard}应急演练|{place}去年没有发生{hazard}
activity: >-
  在公园里散步|去邮局寄了一个包裹|正在准备考试|喜欢听古典音乐|买了{few}本杂志|坐高铁去了{place}|在学骑自行车
  |住在{few}楼|把房间打扫了一遍|点了一杯热咖啡|写完了作业|看了一场话剧|今年{few}{few}岁|在院子里浇花|包了一锅饺子
  |参加了同学聚会|换了一部手机|拍了很多风景照|在{place}工作|报名了书法班|正在等电梯|给朋友写了一封信
scene: >-
  桌上放着一只玻璃杯|河边停着几条小船|{place}明天多云转阴|外面下着小雨|这所大学有{few}个校区|体育场能容纳{number}名观众
  |月亮绕着地球转|一年有十二个月|这座寺庙始建于明代|食堂中午十一点开饭|街道两旁种着梧桐|门票每张{few}0元
  |比赛分为初赛和决赛|说明书放在包装盒里|{place}的秋天很美|蜜蜂有六条腿|这道菜要用小火炖|车站离这里不远
  |请保持安静|欢迎下次光临|现在几点了|这篇文章写得很清楚|系统支持{few}种语言|展览在{place}开幕|天上飘着几朵白云
product: >-
  原油|铁矿石|焦煤|动力煤|热轧卷板|不锈钢|电解铜|氧化铝|铅|锡|钴|黄金|碳酸锂|大豆|豆粕|玉米|小麦|稻谷|棉纱|白糖|棕榈油
  |菜籽|猪肉|仔猪|白羽鸡|鸡蛋|牛奶|蔬菜|水果|海参|PTA|PVC|MDI|聚丙烯|甲醇|烧碱|磷肥|草甘膦|维生素|染料|涤纶|橡胶|沥青
  |成品油|天然气|玻璃|水泥|木浆|瓦楞纸|硅片|存储芯片|锂电池|汽车|家电|钢材|煤炭|化肥|铝|铜|中药材
industry: 钢铁|煤炭|化工|养殖|纺织|造纸|建材|医药|家电|汽车|房地产|航运|电力|半导体|食品|旅游|银行|保险|零售|传媒
place: 国内|全国|全球|华东|华南|西北|山东|河北|山西|广东|广西|新疆|四川|内蒙古|上海|天津|美国|欧洲|印度|澳大利亚|巴西|日本|泰国
price: 价格|现货价|均价|期价|出厂价|批发价|进口价|市场报价|收购价
price_move: 上涨|下跌|走高|走低|大涨|大跌|小幅回升|略有回落|持续上行|大幅下滑|震荡整理|保持稳定|创下新高|止跌|冲高回落|微涨|下降
amount: 产量|销量|库存|进口量|出口量|需求|供应|消费量|成交量|供给|产能
amount_move: 增加|减少|上升|下降|有所增长|明显下滑|基本稳定|小幅回落|稳步提高|大幅增长|变化不大|偏低|创历史新高
measure: 利润|收入|成本|毛利率|开工率|投资额|订单|产值
direction: 上涨|下跌|增长|下降|上升|回落
compared: 同比|环比|较上周|比年初|较去年同期
when: 今日|昨日|本周|上周|近期|目前|{few}月份|{few}月{few}日|一季度|三季度|上半年|去年|今年以来|{year}年|截至月底|周三
source: 数据显示|据统计|{agency}数据显示|根据公告|据报道|从监测情况看|公开资料显示
agency: 统计局|商务部|农业部|工信部|行业协会|人民银行|发改委|税务总局
index: 沪指|深成指|沪深300|科创50|道琼斯指数|纳斯达克指数|标普500|国债期货|商品指数|欧洲股市
indicator: GDP|工业增加值|固定资产投资|财政收入|新增贷款|社会融资规模|进出口总额|居民可支配收入|广义货币供应量
rate: 贷款市场报价利率|隔夜拆借利率|一年期存款利率|城镇调查失业率|企业债收益率
currency: 人民币|日元|英镑|欧元|港币
firm: 公司|公司|该公司|该集团|这家企业|某{industry}企业|一家{industry}上市公司|{place}一家{product}生产商|该行
hazard: 洪涝|地震|干旱|寒潮|台风|禽流感
person: 我|他|她|我们|小张|老刘|妈妈|爷爷|同事们|一位游客|几个学生|陈医生
day: 今天|昨天下午|上个星期，|放假那天，|傍晚，|这几天
percent: "{few}%|{few}.{few}%|{few}{few}.{few}%|百分之{numeral}|{numeral}成"
number: "{few}{few}|{few}{few}0|{few}{few}{few}{few}|{few}{few}.{few}|{numeral}百|{numeral}千{numeral}百|{numeral}十{numeral}"
few: 2|3|4|5|6|7|8|9
numeral: 一|二|三|四|五|六|七|八|九
year: 1998|2003|2009|2014|2017|2019|2021
