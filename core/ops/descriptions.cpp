#include "core/ops/descriptions.h"

#include <string>

namespace gw {
namespace {

constexpr std::string_view kDescriptions = R"(
Abs Takes each element's absolute value.
Acos Takes each element's arc cosine.
Acosh Takes each element's inverse hyperbolic cosine.
Add Adds two tensors, with broadcasting.
AffineGrid Makes a sampling grid from affine matrices.
And Is true where both inputs are.
ArgMax Finds the position of the largest element along an axis.
ArgMin Finds the position of the smallest element along an axis.
ArrayFeatureExtractor Picks columns by index.
Asin Takes each element's arc sine.
Asinh Takes each element's inverse hyperbolic sine.
Atan Takes each element's arc tangent.
Atanh Takes each element's inverse hyperbolic tangent.
Attention Mixes values by the softmax of scaled query-key products.
AveragePool Averages over a sliding window.
BatchNormalization Normalizes each channel by stored statistics, then scales and shifts it.
Bernoulli Draws zeros and ones with the given probabilities.
Binarizer Gives one above a threshold and zero elsewhere.
BitCast Reads the same bits as another element type.
BitShift Shifts the bits of unsigned integers.
BitwiseAnd Keeps the bits that both inputs have.
BitwiseNot Flips every bit.
BitwiseOr Keeps the bits that either input has.
BitwiseXor Keeps the bits in which the inputs differ.
BlackmanWindow Makes a Blackman window of a given length.
Cast Converts the elements to another type.
CastLike Converts the elements to the type of a second tensor.
CastMap Turns a map into a tensor, ordered by key.
CategoryMapper Translates between strings and integers by a table.
Ceil Rounds each element up.
Celu Keeps positive values, and bends negative ones smoothly towards -alpha.
CenterCropPad Crops or pads around the centre to a given shape.
Clip Holds each element between two bounds.
Col2Im Adds column blocks back into an image.
Compress Keeps the slices whose condition is true.
Concat Joins tensors along an axis.
ConcatFromSequence Joins the tensors of a sequence.
Constant Gives a tensor that is stored in the node.
ConstantOfShape Makes a tensor of a given shape, filled with one value.
Conv Slides learned filters over its input.
ConvInteger Convolves 8-bit integers into 32-bit sums.
ConvTranspose Spreads each input element through learned filters, usually to upsample.
Cos Takes each element's cosine.
Cosh Takes each element's hyperbolic cosine.
CumProd Gives running products along an axis.
CumSum Gives running sums along an axis.
DFT Computes the discrete Fourier transform along an axis.
DeformConv Convolves at positions moved by learned offsets.
DepthToSpace Moves blocks of channels into height and width.
DequantizeLinear Turns quantized values into (x - zero point) × scale.
Det Takes the determinant of each square matrix.
DictVectorizer Turns a map into a row, ordered by a vocabulary.
Div Divides one tensor by another, with broadcasting.
Dropout Zeroes random elements in training, and does nothing otherwise.
DynamicQuantizeLinear Quantizes to 8 bits with a scale taken from the data.
Einsum Sums products of tensors as an index equation says.
Elu Keeps positive values, and gives alpha × (exp(x) - 1) for negative ones.
Equal Is true where the inputs are equal.
Erf Takes each element's error function.
Exp Raises e to each element.
Expand Broadcasts a tensor to a given shape.
EyeLike Makes a matrix of the input's shape with ones on a diagonal.
FeatureVectorizer Joins feature columns into one row.
Flatten Reshapes to a matrix, dividing the axes at one point.
Floor Rounds each element down.
GRU Runs a gated recurrent unit over a sequence.
Gather Picks slices along an axis by index.
GatherElements Picks single elements along an axis by index.
GatherND Picks elements or slices by tuples of indices.
Gelu Weights each element by the normal distribution function at it.
Gemm Computes alpha × A × B + beta × C for matrices, each perhaps transposed.
GlobalAveragePool Averages each channel over all its positions.
GlobalLpPool Takes each channel's p-norm over all its positions.
GlobalMaxPool Takes each channel's largest value.
Greater Is true where the first input is greater.
GreaterOrEqual Is true where the first input is greater or equal.
GridSample Interpolates an image at the points of a grid.
GroupNormalization Normalizes each sample over groups of channels.
HammingWindow Makes a Hamming window of a given length.
HannWindow Makes a Hann window of a given length.
HardSigmoid Holds alpha × x + beta between zero and one.
HardSwish Multiplies each element by its hard sigmoid.
Hardmax Gives one at the largest element along an axis, and zero elsewhere.
Identity Passes its input on unchanged.
If Runs one of two subgraphs, by a condition.
ImageDecoder Decodes the bytes of an image file.
Imputer Fills in missing values.
InstanceNormalization Normalizes each channel of each sample by its own statistics.
IsInf Is true where an element is infinite.
IsNaN Is true where an element is not a number.
LRN Divides each element by the energy of neighbouring channels.
LSTM Runs a long short-term memory layer over a sequence.
LabelEncoder Translates keys into values by a table.
LayerNormalization Normalizes over the last axes, then scales and shifts.
LeakyRelu Keeps positive values, and multiplies negative ones by alpha.
Less Is true where the first input is less.
LessOrEqual Is true where the first input is less or equal.
LinearClassifier Scores classes with a linear model, and picks the best.
LinearRegressor Predicts values with a linear model.
Log Takes each element's natural logarithm.
LogSoftmax Takes the logarithm of the softmax along an axis.
Loop Runs a subgraph for a number of steps, or while a condition holds.
LpNormalization Scales to a norm of one along an axis.
LpPool Takes the p-norm over a sliding window.
MatMul Multiplies matrices, broadcasting over leading axes.
MatMulInteger Multiplies matrices of 8-bit integers into 32-bit sums.
Max Takes the largest of its inputs at each position.
MaxPool Takes the largest value in a sliding window.
MaxRoiPool Max-pools each region of interest to a fixed size.
MaxUnpool Puts pooled values back where they were found.
Mean Averages its inputs at each position.
MeanVarianceNormalization Normalizes to a mean of zero and a variance of one over some axes.
MelWeightMatrix Makes the matrix that maps a spectrum to mel bands.
Min Takes the smallest of its inputs at each position.
Mish Computes x × tanh(softplus(x)).
Mod Takes the remainder of a division.
Mul Multiplies two tensors element by element, with broadcasting.
Multinomial Draws classes with the given log-probabilities.
Neg Negates each element.
NegativeLogLikelihoodLoss Gives the negated log-probability of each target class.
NonMaxSuppression Drops boxes that overlap a better one.
NonZero Lists the positions of the elements that are not zero.
Normalizer Scales each row to a norm of one.
Not Turns true into false and false into true.
OneHot Turns each index into a vector with one marked position.
OneHotEncoder Turns each category into a vector with a single one.
Optional Wraps a value, or its absence.
OptionalGetElement Unwraps an optional value.
OptionalHasElement Is true if an optional value is there.
Or Is true where either input is.
PRelu Keeps positive values, and multiplies negative ones by a learned slope.
Pad Adds a border to a tensor, or crops it.
Pow Raises each element to a power.
QLinearConv Convolves quantized tensors into a quantized result.
QLinearMatMul Multiplies quantized matrices into a quantized result.
QuantizeLinear Rounds x / scale + zero point to a narrow type.
RMSNormalization Divides by the root mean square over the last axes, then scales.
RNN Runs a simple recurrent layer over a sequence.
RandomNormal Draws from a normal distribution.
RandomNormalLike Draws from a normal distribution, in the shape of its input.
RandomUniform Draws from a uniform distribution.
RandomUniformLike Draws from a uniform distribution, in the shape of its input.
Range Counts from a start up to a limit, in equal steps.
Reciprocal Divides one by each element.
ReduceL1 Sums absolute values over some axes.
ReduceL2 Takes the Euclidean norm over some axes.
ReduceLogSum Takes the logarithm of the sum over some axes.
ReduceLogSumExp Takes the logarithm of the summed exponentials over some axes.
ReduceMax Takes the largest value over some axes.
ReduceMean Averages over some axes.
ReduceMin Takes the smallest value over some axes.
ReduceProd Multiplies over some axes.
ReduceSum Sums over some axes.
ReduceSumSquare Sums squares over some axes.
RegexFullMatch Is true where a string matches a pattern.
Relu Replaces negative values with zero.
Reshape Gives the same elements another shape; 0 copies a size and -1 takes what is left.
Resize Interpolates a tensor to another size.
ReverseSequence Reverses each sequence of a batch up to its own length.
RoiAlign Samples each region of interest to a fixed size.
RotaryEmbedding Rotates pairs of features by angles that depend on the position.
Round Rounds each element to the nearest integer, halves to even.
STFT Computes Fourier transforms over a sliding window.
SVMClassifier Classifies with a support vector machine.
SVMRegressor Predicts values with a support vector machine.
Scaler Subtracts an offset from each feature, then scales it.
Scan Runs a subgraph on each slice of its inputs, carrying a state.
Scatter Writes single elements along an axis by index; the old name of ScatterElements.
ScatterElements Writes single elements along an axis by index.
ScatterND Writes elements or slices by tuples of indices.
Selu Is an Elu scaled so that activations keep their mean and variance.
SequenceAt Takes one tensor from a sequence.
SequenceConstruct Makes a sequence of its inputs.
SequenceEmpty Makes an empty sequence.
SequenceErase Removes one tensor from a sequence.
SequenceInsert Inserts a tensor into a sequence.
SequenceLength Counts the tensors of a sequence.
SequenceMap Runs a subgraph on each tensor of a sequence.
Shape Lists the sizes of its input's axes.
Shrink Zeroes small values, and moves the others towards zero.
Sigmoid Computes 1 / (1 + exp(-x)).
Sign Gives -1, 0 or 1 by each element's sign.
Sin Takes each element's sine.
Sinh Takes each element's hyperbolic sine.
Size Counts its input's elements.
Slice Cuts a range out of some axes, perhaps in steps.
Softmax Turns scores along an axis into probabilities.
SoftmaxCrossEntropyLoss Gives the cross-entropy between softmax scores and target classes.
Softplus Computes log(1 + exp(x)).
Softsign Computes x / (1 + |x|).
SpaceToDepth Moves blocks of height and width into channels.
Split Cuts a tensor into parts along an axis.
SplitToSequence Cuts a tensor into a sequence of parts.
Sqrt Takes each element's square root.
Squeeze Removes axes of size one.
StringConcat Joins strings element by element.
StringNormalizer Drops stop words and changes letter case.
StringSplit Cuts strings at a delimiter.
Sub Subtracts one tensor from another, with broadcasting.
Sum Adds any number of tensors.
Swish Computes x × sigmoid(alpha × x).
Tan Takes each element's tangent.
Tanh Takes each element's hyperbolic tangent.
TensorScatter Writes new steps into a cache.
TfIdfVectorizer Counts and weights n-grams.
ThresholdedRelu Zeroes the values that are not above alpha.
Tile Repeats a tensor along its axes.
TopK Finds the k largest or smallest elements along an axis.
Transpose Reorders the axes.
TreeEnsemble Sums or averages the leaves of decision trees.
TreeEnsembleClassifier Classifies with decision trees.
TreeEnsembleRegressor Predicts values with decision trees.
Trilu Keeps the upper or lower triangle of each matrix.
Unique Lists the distinct elements or slices.
Unsqueeze Inserts axes of size one.
Upsample Interpolates a tensor to a larger size; the forerunner of Resize.
Where Takes each element from one of two tensors, by a condition.
Xor Is true where exactly one input is.
ZipMap Labels each row of scores with class names.
)";

}  // namespace

std::string_view descriptionOf(std::string_view opType) {
  const std::string start = '\n' + std::string(opType) + ' ';
  const std::size_t at = kDescriptions.find(start);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = kDescriptions.substr(at + start.size());
  return rest.substr(0, rest.find('\n'));
}

}  // namespace gw
