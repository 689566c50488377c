# The messages of solvers and of the check, which trials store in English. {} is one word or number, or nothing.
# What is not listed, such as the text of an exception, is quoted as it is.

# The check
It said converged, but the check in float64 found: 求解器已自行停止，但双精度校验发现
an objective {} above the optimum (relative; tol={}).: 目标值的相对误差为 {0}（容差为 {1}）。
a KKT violation of {} (tol={}).: " KKT 违反量为 {0}（容差为 {1}）。"
infeasible dual variables{}: 对偶变量不可行。
No optimum could be certified to check it against.: 未能求得可供对照的最优值。
The objective is not finite.: 目标值不是有限数。
It ended just after the time limit.: 训练结束时刚好超过时限。
Stopped while {}, at time_limit={} s, with no result to check.: 达到 {1} s 的时限后被终止，没有可校验的结果。

# The textbook methods
Its rule found no pair that can move: 按其选取规则已找不到可更新的变量对
Its steps fell below rounding error: 更新量已小于舍入误差
Pass {} moved no alpha by {}: 第 {0} 轮中各 α 的更新量均小于 {1}
It met its limit: 达到上限而停止
after {} step{}, with a KKT violation of {}.: ，此时共迭代 {0} 步，KKT 违反量为 {2}。
Its start left sum(alpha * y) at {}, which should be 0.: 初值使 Σαy = {0}，而它应当为 0。
solver=platt starts at zero and tries other pairs.: platt 从零出发，且会尝试其他变量对。
solver=platt tries other partners.: platt 会尝试其他配对。
Its rule stopped it when step {} changed the objective by under {}.: 第 {0} 步目标值的变化小于 {1}，触发了停止条件。
The objective still changed by {} in step {}.: 第 {1} 步目标值的变化仍有 {0}。
"A fixed step can circle the minimum for ever: lower solver.step.": 固定步长可能在极小点附近反复振荡，应减小 solver.step。
The objective overflowed. Lower solver.step.: 目标值溢出，应减小 solver.step。
"The data was not separated after {} pass{} (mistakes in the last: {}).": 遍历 {0} 轮后仍未分开两类（最后一轮误分类 {2} 次）。
The classes may overlap, or the features need scaling.: 两类可能相互重叠，或特征需要缩放。

# The tuned solvers and the peers
"The relative gap is still {}:": 相对对偶间隙仍为 {0}：
"The KKT violation is still {}:": KKT 违反量仍为 {0}：
float64 cannot resolve more at this scale.: 已达到双精度的极限。
the iterations ran out.: 迭代次数已用完。
the time ran out.: 时间已用完。
It reached the limit on steps. Raise max_iter if you set it.: 迭代步数达到上限；如果设置了 max_iter，可将其增大。
Rounding errors in the kernel values exceed the tolerance.: 核函数值的舍入误差超出了容差。
Stopped at the limit of {} iterations.: 迭代 {0} 次后达到上限。
Scale the features, lower C or raise {}.: 可以缩放特征、减小 C 或增大 {0}。
Scale the features, or raise max_iter.: 可以缩放特征或增大 max_iter。
Scale the features, or lower C.: 可以缩放特征或减小 C。
Scale the features.: 可以缩放特征。

# The author's own class
"It diverged: the model holds NaN or overflows.": 算法发散：模型中出现 NaN 或溢出。
"It diverged: its predictions hold NaN or infinity.": 算法发散：预测值中出现 NaN 或无穷大。
Check the sign of the update, and shorten the step.: 应检查更新式的符号，并减小步长。
"It never left its start: every point gets the same value.": 算法始终停在初值：所有样本的输出都相同。
Check the signs in the test and the step.: 应检查判断条件和更新式中的符号。
"It gives every point the same label. Labels are -1 and +1: check that it expects those.": 所有样本的预测类别都相同，应确认代码按 −1 和 +1 处理标签。
"There is a sign error: it gets {} of the training points right, and the opposite answers would get {}.": 存在符号错误：训练准确率为 {0}，而把预测取反可得 {1}。
Check the signs in the update, in w = sum(alpha y x) and in predict.: 应检查更新式、w = Σαyx 和 predict 中的符号。
"It is diverging: descent must subtract the gradient.": 算法正在发散：下降时应减去梯度。
"The alphas are infeasible: {} lie below 0 and {} above C = {}.": α 不可行：{0} 个小于 0，{1} 个大于 C = {2}。
Clip the new alpha to [L, H], and check the formulas for L and H.: 应把新的 α 截断到 [L, H]，并检查 L 和 H 的公式。
"The alphas are infeasible: sum(alpha * y) is {} and must be 0.": α 不可行：Σαy = {0}，而它必须为 0。
Start from zero and move them in pairs; this constraint is what gives the SVM its intercept.: 应从零出发并成对更新，这一约束正对应于偏置 b。
The dual objective fell to {} from 0 at the start, though each step must raise it.: 对偶值从 0 降到了 {0}，而每一步都应使它上升。
Look for a sign error in the step y_j (E_i - E_j) / eta.: 应检查更新量 y_j (E_i − E_j) / η 的符号。
w is not sum(alpha y x). Recompute it after the last change to alpha.: w 不等于 Σαyx，应在 α 最后一次更新后重新计算。
"It omits the intercept: b is exactly 0. Learn b as well, and predict with f(x) = w.x + b.": 缺少偏置：b 恰为 0。应同时学习 b，并用 f(x) = w·x + b 预测。
"The intercept has the wrong sign: b is {} and should be near {}. Check its update.": 偏置的符号相反：b = {0}，而应接近 {1}，应检查 b 的更新式。
"The intercept is bad: b is {}, and the best b for its weights is {}.": 偏置不准：b = {0}，而当前权重下最优的 b 为 {1}。
"It is far from the optimum: its objective is {}, and the best is {}.": 离最优解尚远：目标值为 {0}，最优值为 {1}。
"It stopped early, with a KKT violation of {}: run longer or try more pairs.": 算法过早停止，KKT 违反量为 {0}，应增加迭代次数或尝试更多变量对。
That is worse than w = 0, so it is diverging or its step is too long.: 这比 w = 0 还差，说明算法正在发散或步长过大。
Run it for longer, and check that it minimises |w|^2/2 + C * (the sum, not the mean, of the hinge losses).: 应增加迭代次数，并确认 C 乘的是合页损失之和而不是均值。
"predict returns the opposite of the sign of f(x): look for a sign error in predict, or in w or alpha.": predict 的结果与 f(x) 的符号相反，应检查 predict、w 或 α 的符号。
"predict leaves out the intercept b = {}: add b to f(x) before taking its sign.": predict 漏掉了偏置 b = {0}，应先加上 b 再取符号。
It shows neither weights (w) nor dual coefficients (alpha),: 它既未给出权重 w，也未给出对偶系数 α，
Its w or alpha, under the {} kernel, does not give its predictions: 由它的 w 或 α 按 {0} 核算出的结果与其预测不符
(it may rescale the features, use another kernel, or have a fault in predict),: （可能是缩放了特征、使用了其他核函数，或 predict 有误），
so its predictions were scored but its convergence was not checked.: 因此只评价了预测结果，未校验是否收敛。
keeps its own kernel function.: 使用自带的核函数。
has no argument for: 没有参数可接收
", so it trained without that setting.": ，训练时未使用该设置。
"It warned:": 运行时给出警告：
