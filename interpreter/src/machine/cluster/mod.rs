//! Steps the threads of a cluster through statements, in lockstep under a mask.

mod memory;
mod synchronize;

use std::borrow::Cow;

use crossfft_core::Real;
use crossfft_kernels::runtime::Value as Argument;
use crossfft_kernels::tree::{Builtin, Expr, Function, Program, Statement, Type, Variable};

use super::arithmetic::Value;
use super::counters::Counters;
use super::device::DeviceArrays;
use super::lanes::{Lanes, Mask, span};
use super::order::Order;
use super::shared::SharedArray;
use super::{Fault, Launch};

/// A launch in progress, whose reals are `T`.
pub(super) struct Machine<'a, T> {
    program: &'a Program,
    launch: &'a Launch<'a>,
    device: DeviceArrays<'a>,
    shared: Vec<SharedArray>,
    counters: Counters,
    order: Order,
    /// The lanes of a cluster.
    width: usize,
    thread: Lanes<i32>,
    group: Lanes<i32>,
    /// The variables of the running function that are in scope.
    variables: Vec<Option<Value<T>>>,
    /// An access to another group's shared memory that no cluster barrier has followed yet.
    unfenced: Option<String>,
}

impl<'a, T: Real> Machine<'a, T> {
    pub fn new(launch: &'a Launch<'a>, device: DeviceArrays<'a>) -> Self {
        let (program, shape) = (launch.program, launch.program.group);
        let width = shape.threads * shape.cluster;
        Self {
            program,
            launch,
            device,
            shared: SharedArray::all_of(program),
            counters: Counters::default(),
            order: Order::new(shape),
            width,
            thread: Lanes::from_fn(width, |lane| (lane % shape.threads) as i32),
            group: Lanes::Uniform(0),
            variables: Vec::new(),
            unfenced: None,
        }
    }

    pub fn run_cluster(&mut self, cluster: usize) -> Result<(), Fault> {
        self.order.start_cluster(cluster);
        self.shared.iter_mut().for_each(SharedArray::clear);
        self.group = match self.program.group.cluster {
            1 => Lanes::Uniform(cluster as i32),
            _ => Lanes::from_fn(self.width, |lane| self.order.access(lane).group as i32),
        };
        let all: Vec<_> = (0..self.width).collect();
        self.call(&self.program.main, Vec::new(), &all)?;
        match self.unfenced.take() {
            Some(access) => Err(format!("{access} after the cluster's last barrier")),
            None => Ok(()),
        }
    }

    fn call(
        &mut self,
        function: &Function,
        arguments: Vec<Value<T>>,
        mask: &Mask,
    ) -> Result<Vec<Value<T>>, Fault> {
        let callers = std::mem::replace(&mut self.variables, vec![None; function.variables]);
        function.parameters.iter().zip(arguments).for_each(|(to, value)| self.bind(to, value));
        function.body.iter().try_for_each(|statement| self.statement(statement, mask))?;
        let results =
            function.results.iter().map(|result| self.value(result, span(mask))).collect();
        self.variables = callers;
        Ok(results)
    }

    /// Runs statements for the active lanes, if there are any, and ends their variables.
    fn block(&mut self, body: &[Statement], mask: &Mask) -> Result<(), Fault> {
        if mask.is_empty() {
            return Ok(());
        }
        body.iter().try_for_each(|statement| self.statement(statement, mask))?;
        body.iter().flat_map(named_by).for_each(|variable| self.variables[variable.id] = None);
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, mask: &Mask) -> Result<(), Fault> {
        match statement {
            // Launches run one after the other here.
            Statement::Comment(_) | Statement::AwaitPreviousLaunch => {}
            Statement::Let(to, value) | Statement::Declare(to, value) => {
                self.bind(to, self.value(value, span(mask)));
            }
            Statement::Assign(to, value) => self.assign(to, value, mask),
            Statement::Load { to, from, guard } => {
                let value = self.load(from, to.ty, &self.narrow(mask, guard), span(mask))?;
                self.bind(to, value);
            }
            Statement::Store { to, value, guard } => {
                self.store(to, value, &self.narrow(mask, guard))?;
            }
            Statement::Block(body) => self.block(body, mask)?,
            Statement::If { condition, then, otherwise } => {
                let holds = self.value(condition, span(mask)).into_condition();
                self.block(then, &lanes_where(mask, &holds, true))?;
                if !otherwise.is_empty() {
                    self.block(otherwise, &lanes_where(mask, &holds, false))?;
                }
            }
            Statement::Loop { counter, count, body } => self.repeat(counter, count, body, mask)?,
            Statement::Call { function, arguments, results } => {
                let arguments = arguments.iter().map(|a| self.value(a, span(mask))).collect();
                let values = self.call(&self.program.functions[*function], arguments, mask)?;
                results.iter().zip(values).for_each(|(to, value)| self.bind(to, value));
            }
            Statement::Barrier(scope) => self.barrier(*scope, mask)?,
            Statement::Increment { counter, period, previous, releases } => {
                let value = self.increment(counter, period, *releases, mask)?;
                if let Some(to) = previous {
                    self.bind(to, value);
                }
            }
            Statement::Await { counter, least } => self.wait(counter, least, mask)?,
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        counter: &Variable,
        count: &Expr,
        body: &[Statement],
        mask: &Mask,
    ) -> Result<(), Fault> {
        let (count, mut looping) = (self.value(count, span(mask)), mask.to_vec());
        for round in 0.. {
            looping.retain(|&lane| round < count.index(lane));
            if looping.is_empty() {
                break;
            }
            self.bind(counter, Value::integer(round, counter.ty));
            self.block(body, &looping)?;
        }
        self.variables[counter.id] = None;
        Ok(())
    }

    fn bind(&mut self, variable: &Variable, value: Value<T>) {
        assert_eq!(variable.ty, value.ty(), "the type of {variable:?}");
        self.variables[variable.id] = Some(value);
    }

    /// Lanes that are not active keep their value.
    fn assign(&mut self, variable: &Variable, value: &Expr, mask: &Mask) {
        let mut value = self.value(value, span(mask));
        if mask.len() < self.width {
            let old = self.variable(variable);
            let mut is_active = vec![false; old.span().unwrap_or(self.width)];
            mask.iter().for_each(|&lane| is_active[lane] = true);
            value = value.or_else(old, &is_active);
        }
        self.bind(variable, value);
    }

    fn variable(&self, variable: &Variable) -> &Value<T> {
        let value = self.variables[variable.id].as_ref();
        value.unwrap_or_else(|| panic!("{variable:?} is not in scope in {}", self.program.name))
    }

    /// The active lanes in which `guard` holds.
    fn narrow<'m>(&self, mask: &'m Mask, guard: &Expr) -> Cow<'m, Mask> {
        lanes_where(mask, &self.value(guard, span(mask)).into_condition(), true)
    }

    /// The value of an expression in the first `span` lanes.
    fn value(&self, expr: &Expr, span: usize) -> Value<T> {
        match expr {
            Expr::Bool(holds) => Value::Bool(Lanes::Uniform(*holds)),
            Expr::Integer(value) => Value::integer(*value, expr.ty()),
            Expr::Real(bits) => Value::Real(Lanes::Uniform(T::from_f64(f64::from_bits(*bits)))),
            Expr::Variable(variable) => self.variable(variable).clone(),
            Expr::Parameter(place, _) => self.scalar(*place),
            Expr::Builtin(builtin) => self.builtin(*builtin),
            Expr::Unary(operation, a) => self.operand(a, span).unary(*operation, span),
            Expr::Binary(operation, operands) => {
                let [a, b] = &**operands;
                self.operand(a, span).binary(*operation, &self.operand(b, span), span)
            }
            Expr::Select(operands) => {
                let [condition, yes, no] = &**operands;
                match self.value(condition, span).into_condition() {
                    Lanes::Uniform(holds) => self.value(if holds { yes } else { no }, span),
                    Lanes::Varying(holds) => {
                        self.operand(yes, span).or_else(&self.operand(no, span), &holds[..span])
                    }
                }
            }
        }
    }

    /// As [`value`](Self::value), with no copy of a variable.
    #[inline]
    fn operand(&self, expr: &Expr, span: usize) -> Cow<'_, Value<T>> {
        match expr {
            Expr::Variable(variable) => Cow::Borrowed(self.variable(variable)),
            _ => Cow::Owned(self.value(expr, span)),
        }
    }

    fn scalar(&self, parameter: usize) -> Value<T> {
        match self.launch.args[parameter] {
            Argument::Long(value) => Value::integer(value, Type::Long),
            Argument::Float(value) => Value::Real(Lanes::Uniform(T::from_f64(value.into()))),
            Argument::Double(value) => Value::Real(Lanes::Uniform(T::from_f64(value))),
            Argument::Pointer(_) => panic!("an array is not a scalar"),
        }
    }

    fn builtin(&self, builtin: Builtin) -> Value<T> {
        match builtin {
            Builtin::Thread => Value::Int(self.thread.clone()),
            Builtin::Group => Value::Int(self.group.clone()),
            Builtin::Groups => Value::integer(self.launch.groups as i64, Type::Int),
            Builtin::IsAligned(parameter) => {
                let bytes = Type::Complex.bytes(T::PRECISION);
                Value::Bool(Lanes::Uniform(self.device.is_aligned(parameter, bytes)))
            }
        }
    }
}

/// The active lanes in which a condition is as `wanted`.
fn lanes_where<'m>(mask: &'m Mask, condition: &Lanes<bool>, wanted: bool) -> Cow<'m, Mask> {
    match condition {
        Lanes::Uniform(holds) => Cow::Borrowed(if *holds == wanted { mask } else { &[] }),
        Lanes::Varying(holds) => {
            let mut lanes = mask.to_vec();
            lanes.retain(|&lane| holds[lane] == wanted);
            Cow::Owned(lanes)
        }
    }
}

/// The variables that a statement gives their first value, in the block that holds it.
fn named_by(statement: &Statement) -> &[Variable] {
    match statement {
        Statement::Let(to, _) | Statement::Declare(to, _) | Statement::Load { to, .. } => {
            std::slice::from_ref(to)
        }
        Statement::Call { results, .. } => results,
        Statement::Increment { previous, .. } => previous.as_slice(),
        _ => &[],
    }
}
