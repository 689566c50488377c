# The methods section, in Markdown with TeX. A line "@name" is that entry of formulas.yaml.
# A paragraph is one line, because a browser shows a line break between Chinese characters as a space.
heading:
  svm: 支持向量机
  kernels: 核函数
  smo: 序列最小优化
  gradient: 梯度下降
  other: 其他求解器
  custom: 自行实现的求解器
  perceptron: 感知机
  peers: 参照实现
  measures: 评价指标

text:
  svm: |
    给定 $m$ 个训练样本 $x_i$ 及其标签 $y_i=\pm 1$，软间隔支持向量机（SVM）学习决策函数 $f(x)=w^{T}\phi(x)+b$，并以其符号作为预测结果。它在间隔宽度与合页损失之间取得平衡：
    @primal
    其中偏置 $b$ 不参与正则化；采用线性核时 $\phi(x)=x$。记 $K_{ij}=\phi(x_i)^{T}\phi(x_j)$，其对偶问题为
    @dual
    满足 $\alpha_i>0$ 的样本称为支持向量。
  class_weight: |
    使用类别权重时，每个样本的 $C$ 还要乘以其所属类别的权重。
  kernels: |
    借助核函数 $K(x,z)=\phi(x)^{T}\phi(z)$，无需显式计算 $\phi(x)$ 即可得到非线性的决策边界。此时模型为
    @expansion
  kernel_linear: |
    线性核为 $K(x,z)=x^{T}z$。
  kernel_rbf: |
    高斯核（RBF 核）为
    @rbf
  kernel_poly: |
    $d$ 次多项式核为
    @poly
  kernel_laplacian: |
    拉普拉斯核为
    @laplacian
  kernel_sigmoid: |
    Sigmoid 核为
    @sigmoid
    该核不是正定核，问题因而非凸，不同求解器可能停在不同的驻点。
  pair_step: |
    序列最小优化（SMO）每次只更新两个对偶变量，这是保持等式约束所需的最少个数。记误差 $E_i=f(x_i)-y_i$，则两变量子问题有解析解：
    @pair_step
    其中 $[L,H]$ 是使两个变量都落在 $0$ 与 $C$ 之间的取值范围。当所有样本都满足 KKT（Karush–Kuhn–Tucker）条件时，即达到最优解。
  smo_lab: |
    **smo_lab** 按原实验报告的写法实现。所有 $\alpha_i$ 取同一个正数作为初值，除非两类样本数恰好相等，否则初值就不满足等式约束。它取第一个违反 KKT 条件的样本 $i$，与使 $|E_i-E_j|$ 最大的 $j$ 配对，这一对变量无法更新时即停止，最后再用梯度下降求 $b$。它的初始 $w$ 正比于 $\Sigma_i\,y_i\,\phi(x_i)$，两类均衡时恰是两类均值之差的方向，所以即使几乎没有优化，也可能得到不错的准确率。
  smo_tutorial: |
    **smo_tutorial** 是 MNIST 教程中的 SMO。它从 $\alpha=0$ 出发依次遍历样本，把每个违反 KKT 条件的样本 $i$ 与使 $|E_i-E_j|$ 最大的 $j$ 配对，一整轮都没有更新时停止。由于配对失败后不再尝试其他样本，它可能在到达最优解之前就停下。
  platt: |
    **platt** 是 Platt 提出的原始算法，交替遍历全部样本与非边界样本。若 $|E_i-E_j|$ 最大的配对不能带来改进，它会继续尝试其余样本，因此能够收敛到最优解。
  smo: |
    **smo** 是 svmbench 中经过优化的 SMO。它每轮以自由变量和违反 KKT 条件最严重的样本组成工作集，按二阶信息选取变量对，KKT 违反量降到容差以内即停止。除非在参数中关闭，它还会对自由变量做牛顿迭代，并在 $C$ 较大时从较小的 $C$ 逐级热启动。采用线性核且特征较少时，大部分工作由牛顿迭代完成，因此它的耗时不代表朴素 SMO 的耗时。
  gd_lab: |
    **gd_lab** 是原实验报告中的梯度下降，以固定步长 $\eta$ 对下式做全批量迭代：
    @lab_objective
    当 $J$ 的变化小于阈值时停止。原报告的更新式写成了加号，那样会使目标值上升，这里已改为减号。由于 $C_{\mathrm{lab}}$ 乘的是平均损失而不是损失之和，它实际求解的是 $C=C_{\mathrm{lab}}/m$ 的 SVM。从 $w=0$ 出发的第一步沿 $\Sigma_i\,y_i x_i$ 方向，两类均衡时即两类均值之差的方向。
  gd: |
    **gd** 用带 Nesterov 动量的全批量梯度下降直接最小化原问题的目标函数 $P$：
    @momentum
    其中 $P_{\mu}$ 是把合页损失的折点在宽度 $\mu$ 内平滑后的目标函数，$\mu$ 随迭代逐步减小。步长 $\eta_t$ 由回溯线搜索确定，$b$ 对每个 $w$ 都取最优值。相对对偶间隙降到容差以内即停止。
  gd_kernel: |
    使用核函数时，$w$ 表示为各 $\phi(x_i)$ 的线性组合，上述迭代作用于组合系数。
  ipm: |
    **ipm** 是 Mehrotra 预测–校正内点法。每次迭代只需解一个以 $w$ 和 $b$ 为未知量的线性方程组，适合样本多、特征少的问题。
  cd: |
    **cd** 是对偶坐标下降法，每次更新一个 $\alpha_i$。等式约束通过增广拉格朗日函数处理，其乘子就是 $b$，因此偏置不参与正则化。
  custom: |
    自行实现的求解器与其他求解器采用相同的计时和评分方式。只有当它给出权重或对偶系数时，才能校验其目标值。
  perceptron: |
    **感知机**从 $w=0$、$b=0$ 出发逐个检查样本，每遇到 $y_i(w^{T}x_i+b)\leq 0$ 的误分类点就做一次更新：
    @perceptron
    某一轮没有误分类点时算法停止，而这只有在两类可分时才会发生。感知机只求把两类分开，并不关心间隔的大小。
  perceptron_dual: |
    **perceptron_dual** 是感知机的对偶形式，不保存 $w$，而是记录每个样本被误分类的次数 $n_i$，因而可以使用任意核函数：
    @perceptron_dual
  libsvm: |
    **libsvm** 是 Chang 和 Lin 开发的 LIBSVM，采用按二阶信息选取变量对的 SMO，这里通过 scikit-learn 调用。
  liblinear: |
    **liblinear** 是 LIBLINEAR 针对合页损失的对偶坐标下降法。它把 $b$ 与 $w$ 一起正则化，因此最优解与 $P$ 的最优解略有不同。
  sgd: |
    **sgd** 是 scikit-learn 中针对合页损失的随机梯度下降，正则化系数取 $1/(Cm)$，使其与 $P$ 有相同的最优解。
  onedal: |
    **onedal** 是 Intel oneDAL 库中的 SVM，这里通过 scikit-learn-intelex 调用。
  accuracy: |
    准确率是测试集中分类正确的样本所占的比例，可由真正例、真反例、假正例和假反例的个数算出：
    @accuracy
    作为对照，把始终预测训练集中多数类所得的准确率称为基线。
  check: |
    求解器自己报告的状态不作为依据。每次训练结束后，都根据它返回的模型以双精度重新计算 $P$、$D$ 和 KKT 违反量。相对对偶间隙与次优度分别为
    @check
    其中 $P^{\ast}$ 是该求解器所解问题经过验证的最优值。只有校验结果满足容差才记为收敛；自称收敛却未通过校验的记为“精度不足”。
