# The methods section, in Markdown with TeX. A line "@name" is that entry of formulas.yaml.
heading:
  svm: The support vector machine
  kernels: Kernels
  smo: Sequential minimal optimisation
  gradient: Gradient descent
  other: Other solvers
  custom: The author's own solver
  perceptron: The perceptron
  peers: Reference implementations
  measures: What is measured

text:
  svm: |
    Given $m$ training points $x_i$ with labels $y_i=\pm 1$, the soft-margin support vector machine (SVM) learns a
    function $f(x)=w^{T}\phi(x)+b$ and predicts its sign. It trades the width of the margin against the hinge loss:
    @primal
    The intercept $b$ is not penalised, and for the linear kernel $\phi(x)=x$. With $K_{ij}=\phi(x_i)^{T}\phi(x_j)$,
    the dual problem is
    @dual
    The points with $\alpha_i>0$ are the support vectors.
  class_weight: |
    With class weights, each point's $C$ is multiplied by the weight of its class.
  kernels: |
    A kernel $K(x,z)=\phi(x)^{T}\phi(z)$ gives a curved boundary without ever forming $\phi(x)$. The model is then
    @expansion
  kernel_linear: |
    The linear kernel is $K(x,z)=x^{T}z$.
  kernel_rbf: |
    The Gaussian (RBF) kernel is
    @rbf
  kernel_poly: |
    The polynomial kernel of degree $d$ is
    @poly
  kernel_laplacian: |
    The Laplacian kernel is
    @laplacian
  kernel_sigmoid: |
    The sigmoid kernel is
    @sigmoid
    It is not positive definite, so the problem is not convex and solvers may end at different stationary points.
  pair_step: |
    Sequential minimal optimisation (SMO) raises the dual two variables at a time, the fewest that can keep the
    equality constraint. With the errors $E_i=f(x_i)-y_i$, the best step for a pair has a closed form:
    @pair_step
    Here $[L,H]$ is the range that keeps both variables between $0$ and $C$. The optimum is reached when no point
    violates the Karush–Kuhn–Tucker (KKT) conditions.
  smo_lab: |
    **smo_lab** is the lab's SMO as written. Every $\alpha_i$ starts at the same positive value, which breaks the
    equality constraint unless the classes are exactly balanced. It pairs the first KKT violator $i$ with the $j$ that
    maximises $|E_i-E_j|$, stops when that pair cannot move, and fits $b$ afterwards by gradient descent. Its
    starting $w$ is proportional to $\Sigma_i\,y_i\,\phi(x_i)$, which for balanced classes points from one class mean to the
    other, so it can classify well before it has optimised anything.
  smo_tutorial: |
    **smo_tutorial** is the MNIST tutorial's SMO. From $\alpha=0$ it passes over the points in order, pairs each KKT
    violator $i$ with the $j$ that maximises $|E_i-E_j|$, and stops after a pass in which nothing moves. It never tries
    a second partner, so it can stop short of the optimum.
  platt: |
    **platt** is Platt's original algorithm. It alternates passes over all points with passes over those strictly
    inside the bounds. When the partner with the largest $|E_i-E_j|$ gives no progress it tries the others, which is
    what takes it to the optimum.
  smo: |
    **smo** is svmbench's tuned SMO. It works in rounds on a working set of the free variables and the worst violators,
    chooses pairs by their second-order gain, and stops when the KKT violation is within the tolerance. Unless they are
    switched off in its settings, it also takes Newton steps on the free variables, and reaches a large $C$ through a
    ladder of smaller values. With a linear kernel and few features the Newton steps do most of the work, so its
    times are not those of plain SMO.
  gd_lab: |
    **gd_lab** is the lab's gradient descent. It takes full-batch steps of a fixed length $\eta$ on
    @lab_objective
    and stops when $J$ changes by less than a threshold. The lab prints the update with a plus sign, which would
    ascend; the minus sign is used here. As $C_{\mathrm{lab}}$ weighs the mean loss and not the sum, this is the SVM
    with $C=C_{\mathrm{lab}}/m$. Its first step from $w=0$ is along $\Sigma_i\,y_i x_i$, the direction between the class
    means when the classes are balanced.
  gd: |
    **gd** minimises the primal $P$ itself by full-batch gradient descent with Nesterov's momentum:
    @momentum
    In $P_{\mu}$ the corner of the hinge is rounded over a width $\mu$, which shrinks as the descent goes on. The step
    $\eta_t$ is found by backtracking, and $b$ is set to its best value for each $w$. It stops when the relative
    duality gap is within the tolerance.
  gd_kernel: |
    With a kernel, $w$ is kept as a combination of the $\phi(x_i)$, and the same steps act on its coefficients.
  ipm: |
    **ipm** is Mehrotra's predictor–corrector interior-point method. Each iteration solves one linear system with as
    many unknowns as $w$ and $b$ have together, so it suits many points with few features.
  cd: |
    **cd** is coordinate descent on the dual, one $\alpha_i$ at a time. The equality constraint goes into an augmented
    Lagrangian whose multiplier is $b$, so the intercept stays unpenalised.
  custom: |
    A solver of the author's own is timed and scored like the others. Its objective can be checked only if it shows
    its weights or dual coefficients.
  perceptron: |
    The **perceptron** starts from $w=0$ and $b=0$ and passes over the points. Wherever $y_i(w^{T}x_i+b)\leq 0$, it updates
    @perceptron
    It stops after a pass without a mistake, which comes only if the classes can be separated. It accepts any
    separating boundary, whatever its margin.
  perceptron_dual: |
    **perceptron_dual** keeps the number of mistakes $n_i$ on each point in place of $w$, so that any kernel can be used:
    @perceptron_dual
  libsvm: |
    **libsvm** is Chang and Lin's LIBSVM, an SMO with second-order choice of pairs, called through scikit-learn.
  liblinear: |
    **liblinear** is LIBLINEAR's dual coordinate descent on the hinge loss. It penalises $b$ along with $w$, so its
    optimum is not quite that of $P$.
  sgd: |
    **sgd** is scikit-learn's stochastic gradient descent on the hinge loss, with its regularisation set to $1/(Cm)$
    so that it has the same minimum as $P$.
  onedal: |
    **onedal** is the SVM of Intel's oneDAL library, called through scikit-learn-intelex.
  accuracy: |
    Accuracy is the share of test points that are classified correctly, in terms of true and false positives and negatives:
    @accuracy
    The baseline is the accuracy of always answering the larger class of the training part.
  check: |
    No solver's own account is trusted. After each fit, $P$, $D$ and the KKT violation are recomputed in double
    precision from the model that it returned. The relative duality gap and the suboptimality are
    @check
    where $P^{\ast}$ is a certified optimum of the problem that the solver minimises. A run counts as converged only if
    this check meets its tolerance; one that claims convergence and fails the check is called inexact.
