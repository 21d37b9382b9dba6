#pragma once

#include <cstdint>

/// The hot float loops. This library is built once per instruction set and the dynamic loader picks one, so
/// the interface is plain C and everything else in it is hidden: Eigen's symbols would otherwise collide.
namespace gw::kernels {

enum class Unary : std::uint8_t { Relu, Sigmoid, Tanh, Exp, Erf, Gelu, Sqrt };
enum class Binary : std::uint8_t { Add, Subtract, Multiply, Divide };

/// Row-major. `stride` is the distance between stored rows, before any transposition.
template <class T>
struct Operand {
  const T* data;
  std::int64_t stride;
  bool isTransposed = false;
};

/// c (rows × columns) gains a (rows × depth) times b (depth × columns).
template <class T>
struct Product {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  Operand<T> a;
  Operand<T> b;
  T* c;
  std::int64_t cStride;
  /// What c held is not read.
  bool overwrites = false;
  /// Zeros in a may be passed over, and then give zero even against an infinity.
  bool skipsZeros = false;
};

struct Moments {
  double mean;
  double inverseDeviation;
};

#pragma GCC visibility push(default)
extern "C" {

/// "AVX-512", "AVX2" or "baseline".
const char* gwInstructionSet();

void gwAddProduct(const Product<float>* product);
/// `from` is rows × columns.
void gwTranspose(const float* from, std::int64_t fromStride, std::int64_t rows, std::int64_t columns,
                 float* to, std::int64_t toStride);
void gwMapUnary(Unary function, const float* x, float* y, std::int64_t count);
/// The result may lie over either input.
void gwMultiplyByErfSlope(const float* dy, const float* x, float* dx, std::int64_t count);
void gwMultiplyByGeluSlope(const float* dy, const float* x, float* dx, std::int64_t count);

/// A step is 1, or 0 to repeat one element.
void gwMapBinary(Binary function, const float* a, std::int64_t aStep, const float* b, std::int64_t bStep,
                 float* y, std::int64_t count);

void gwScaleAndShift(const float* x, float scale, float shift, float* y, std::int64_t count);
/// y = a × aFactor + b × bFactor + shift
void gwCombine(const float* a, float aFactor, const float* b, float bFactor, float shift, float* y,
               std::int64_t count);
/// y is x where the gate lies strictly between the bounds, and zero elsewhere.
void gwPassWhereBetween(const float* x, const float* gate, float low, float high, float* y,
                        std::int64_t count);
float gwDot(const float* a, const float* b, std::int64_t count);
float gwSum(const float* x, std::int64_t count);
void gwSoftmax(const float* x, float* y, std::int64_t count);

/// Without `centers` the mean is taken as zero, which gives RMS normalization.
Moments gwMoments(const float* x, std::int64_t count, bool centers, double epsilon);
/// One row of a layer norm's way back. It adds to the gradients of the scale and of the shift.
void gwLayerNormGradient(const float* dy, const float* x, const float* scale, Moments moments, bool centers,
                         std::int64_t count, float* dx, float* ofScale, float* ofShift);
}
#pragma GCC visibility pop

}  // namespace gw::kernels
